package match

import (
	"errors"
	"strings"
	"testing"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/openapi"
	"k8s.io/client-go/openapi/openapitest"
)

type publisher struct {
	discovery.DiscoveryInterface
	client openapi.Client
}

func (p publisher) OpenAPIV3() openapi.Client { return p.client }

func wantCheck(t *testing.T, schemas *Schemas, pattern, typo string) {
	t.Helper()
	err := schemas.Check(object(t, pattern))
	if typo == "" && err != nil || typo != "" && (!errors.Is(err, ErrUnknownField) || !strings.Contains(err.Error(), typo)) {
		t.Errorf("%s gave %v, want %q", pattern, err, typo)
	}
}

func TestCheckAgainstKubernetesOwnSchemas(t *testing.T) {
	schemas := NewSchemas(publisher{client: openapitest.NewEmbeddedFileClient()})
	const pod, call = "apiVersion: v1, kind: Pod, ", "apiVersion: fedrig/v1, kind: InterpreterCall, "
	for pattern, typo := range map[string]string{
		pod + "metadata: {labels: {any: a}}, spec: {containers: [{resources: {limits: {cpu: 1}}}]}": "",
		pod + "spec: {containers: [{imag: null}]}":                                                  `"imag" in Pod.spec.containers[]; did you mean "image"?`,
		"apiVersion: apps/v1, kind: ControllerRevision, data: {any: {thing: 1}}":                    "",
		call + "request: {object: {any: 1}}, response: {patch: [{op: add}]}":                        "",
		call + "request: {operaton: a}":                                                             `did you mean "operation"?`,
	} {
		wantCheck(t, schemas, pattern, typo)
	}
}

func TestCheckFollowsACRDThatComesAndChanges(t *testing.T) {
	client := openapitest.NewFakeClient()
	schemas := NewSchemas(publisher{client: client})
	publish := func(properties string) {
		client.PathsMap["apis/a.io/v1"] = openapitest.FakeGroupVersion{GVSpec: []byte(`{"components": {"schemas": {"io.a.v1.App": {
			"x-kubernetes-group-version-kind": [{"group": "a.io", "version": "v1", "kind": "App"}],
			"properties": {"apiVersion": {}, "kind": {}, ` + properties + `}}}}}`)}
	}
	const app = "apiVersion: a.io/v1, kind: App, "
	if err := schemas.Check(object(t, app)); err == nil || errors.Is(err, ErrUnknownField) {
		t.Errorf("before the CRD: %v", err)
	}
	publish(`"free": {"additionalProperties": true},
		"open": {"x-kubernetes-preserve-unknown-fields": true, "properties": {"shut": {"properties": {"a": {}}}}}`)
	wantCheck(t, schemas, app+"open: {any: 1}, free: {any: {thing: 1}}", "")
	wantCheck(t, schemas, app+"open: {shut: {b: 1}}", `"b" in App.open.shut`)
	wantCheck(t, schemas, app+"later: 1", `"later"`)
	publish(`"later": {}`)
	wantCheck(t, schemas, app+"later: 1", "")
}
