package steps

import (
	"encoding/json"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/types"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/fedrig/fedrig/scenarios"
)

// templateWrite is what the scenario last wrote to one object of the control plane.
type templateWrite struct {
	target
	object scenarios.Object
	// irreplaceable is set once a replace was refused, as it is for a Job's generated selector.
	irreplaceable bool
}

func (e *Executor) rememberWrite(t target, object scenarios.Object) {
	if t.client != e.controlPlane() || t.name == "" {
		return
	}
	if w := e.lastWrite(t); w != nil {
		w.object = object
		return
	}
	e.written = append(e.written, &templateWrite{target: t, object: object})
}

// rememberPatch folds a patch into what was written, or writing that again would take the patch back.
func (e *Executor) rememberPatch(t target, patchType types.PatchType, patch []byte) {
	w := e.lastWrite(t)
	if w == nil {
		return
	}
	var patched scenarios.Object
	text, err := json.Marshal(w.object)
	if err == nil {
		text, err = applyPatch(text, patchType, patch)
	}
	if err == nil {
		err = kubejson.Unmarshal(text, &patched)
	}
	if w.object = patched; err != nil { // It patched a field that only the server had filled in.
		e.forgetWrite(t)
	}
}

func applyPatch(document []byte, patchType types.PatchType, patch []byte) ([]byte, error) {
	if patchType == types.MergePatchType {
		return jsonpatch.MergePatch(document, patch)
	}
	operations, err := jsonpatch.DecodePatch(patch)
	if err != nil {
		return nil, err
	}
	return operations.Apply(document)
}

func (e *Executor) lastWrite(t target) *templateWrite {
	if i := slices.IndexFunc(e.written, func(w *templateWrite) bool { return w.target == t }); i >= 0 {
		return e.written[i]
	}
	return nil
}

// forgetWrite drops an object and, if it is a namespace, what was in it.
func (e *Executor) forgetWrite(t target) {
	e.written = slices.DeleteFunc(e.written, func(w *templateWrite) bool {
		return w.target == t || t.resource == namespaces && w.client == t.client && w.namespace == t.name
	})
}
