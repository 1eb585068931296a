package recorder

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/await"
)

const crdKind = "CustomResourceDefinition"

// feed lists and watches one kind in one cluster. An informer would do, but it hides the relists
// in which changes are lost, and decodes objects that are only wanted as text.
type feed struct {
	cluster  *cluster
	resource schema.GroupVersionResource
	kind     string

	// The rest is guarded by the recorder's lock.
	objects map[objectKey]*state
	// position is the resourceVersion up to which the feed has seen everything.
	position int64
	// blindFrom and blindTo bound the resourceVersions that the last relist skipped.
	blindFrom, blindTo int64
	broken             error
}

func (f *feed) ref(key objectKey) recording.Ref {
	return recording.Ref{Cluster: f.cluster.Name, Group: f.resource.Group, Kind: f.kind, Namespace: key.namespace, Name: key.name}
}

func (f *feed) request(metadataKind string) *rest.Request {
	prefix := "/apis"
	if f.resource.Group == "" {
		prefix = "/api"
	}
	accept := "application/json"
	if f.kind == crdKind { // Schemas run to megabytes.
		accept += ";as=" + metadataKind + ";g=meta.k8s.io;v=v1"
	}
	return f.cluster.client.RESTClient().Get().AbsPath(prefix, f.resource.Group, f.resource.Version, f.resource.Resource).SetHeader("Accept", accept)
}

// list brings the feed up to date with the cluster. Unless atStart, the differences are changes.
func (f *feed) list(ctx context.Context, atStart bool) error {
	body, err := f.request("PartialObjectMetadataList").DoRaw(ctx)
	if err != nil {
		return err
	}
	var list struct {
		Metadata metav1.ListMeta   `json:"metadata"`
		Items    []json.RawMessage `json:"items"`
	}
	if err := json.Unmarshal(body, &list); err != nil {
		return err
	}
	found := map[objectKey]*state{}
	for _, item := range list.Items {
		s, err := f.read(item)
		if err != nil {
			return err
		}
		if s.kept {
			found[s.key] = s
		}
	}

	r := f.cluster.recorder
	r.mu.Lock()
	defer r.mu.Unlock()
	position := revision(list.Metadata.ResourceVersion)
	for key, old := range f.objects {
		if now := found[key]; now == nil || now.uid != old.uid {
			gone := *old
			gone.revision = position
			if now != nil {
				gone.revision = now.revision - 1
			}
			r.observe(f, recording.Delete, &gone)
		}
	}
	for key, now := range found {
		switch old := f.objects[key]; {
		case atStart:
			r.observe(f, recording.Existing, now)
		case old == nil:
			r.observe(f, recording.Create, now)
		case old.revision != now.revision:
			r.observe(f, recording.Update, now)
		}
	}
	if !atStart {
		f.blindFrom, f.blindTo = f.position, position
	}
	f.position = position
	return nil
}

// follow watches until the recorder stops or the kind is no longer served.
func (f *feed) follow() {
	r := f.cluster.recorder
	for expired := false; r.life.Err() == nil; {
		var err error
		if expired {
			if err = f.list(r.life, false); err == nil {
				expired = false
				f.reportRelist()
			}
		} else {
			err = f.watch(r.life)
		}
		if err == nil || r.life.Err() != nil {
			continue
		}
		r.mu.Lock()
		f.broken = err
		if apierrors.IsNotFound(err) && len(f.objects) == 0 && f.crdGone() {
			delete(f.cluster.feeds, f.resource.GroupResource())
			r.mu.Unlock()
			return
		}
		r.mu.Unlock()
		if errors.Is(err, errExpired) {
			expired = true
			continue
		}
		if errors.As(err, new(*apierrors.StatusError)) { // The server is up, and says no.
			_ = await.Sleep(r.life, 400*time.Millisecond)
		}
		f.cluster.awaitServer(r.life)
	}
}

// crdGone tells a deleted kind from one that a restarted server has yet to serve.
func (f *feed) crdGone() bool {
	crds := f.cluster.feeds[schema.GroupResource{Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions"}]
	return crds == nil || crds.objects[crds.key("", f.resource.GroupResource().String())] == nil
}

// reportRelist owns up to a relist, unless the audit log can supply what it skipped.
func (f *feed) reportRelist() {
	if r := f.cluster.recorder; !f.cluster.audited() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.gap(f, "the watch expired and was resumed; changes between resourceVersion %d and %d may be missing", f.blindFrom, f.blindTo)
	}
}

func (f *feed) watch(ctx context.Context) error {
	r := f.cluster.recorder
	stream, err := f.request("PartialObjectMetadata").Param("watch", "true").Param("allowWatchBookmarks", "true").
		Param("resourceVersion", strconv.FormatInt(f.position, 10)).MaxRetries(0).Stream(ctx)
	if apierrors.IsResourceExpired(err) || apierrors.IsGone(err) {
		return errExpired
	}
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	r.mu.Lock()
	f.broken = nil
	r.mu.Unlock()

	verbs := map[watch.EventType]recording.Verb{watch.Added: recording.Create, watch.Modified: recording.Update, watch.Deleted: recording.Delete}
	for events := json.NewDecoder(stream); ; {
		var event struct {
			Type   watch.EventType `json:"type"`
			Object json.RawMessage `json:"object"`
		}
		if err := events.Decode(&event); errors.Is(err, io.EOF) {
			// Servers end watches now and then; the pause is for one that ends them at once.
			return await.Sleep(ctx, 20*time.Millisecond)
		} else if err != nil {
			return err
		}
		if event.Type == watch.Error {
			return statusError(event.Object)
		}
		s, err := f.read(event.Object)
		if err != nil {
			return err
		}
		r.mu.Lock()
		if verb, isChange := verbs[event.Type]; isChange && (s.kept || f.objects[s.key] != nil) {
			r.observe(f, verb, s)
		}
		f.position = s.revision
		r.mu.Unlock()
	}
}

func statusError(object []byte) error {
	var status metav1.Status
	if err := json.Unmarshal(object, &status); err != nil {
		return err
	}
	if status.Code == http.StatusGone {
		return errExpired
	}
	return &apierrors.StatusError{ErrStatus: status}
}

// read makes a state of an object as the server sent it.
func (f *feed) read(object []byte) (*state, error) {
	var head objectHead
	if err := json.Unmarshal(object, &head); err != nil {
		return nil, fmt.Errorf("reading a %s: %w", f.kind, err)
	}
	if head.Kind == "" { // Items of a list go without, and a Secret is known by its kind.
		object = append(fmt.Appendf(nil, `{"kind":%q,"apiVersion":%q,`, f.kind, f.resource.GroupVersion()), bytes.TrimSpace(object)[1:]...)
	}
	s := &state{
		key: f.key(head.Metadata.Namespace, head.Metadata.Name), uid: head.Metadata.UID,
		revision: revision(head.Metadata.ResourceVersion), terminating: head.Metadata.DeletionTimestamp != "",
	}
	options := f.cluster.recorder.options
	if s.kept = options.Keep == nil || options.Keep(f.ref(s.key), object); s.kept {
		s.object = options.Redactor.Object(object)
		if !f.cluster.audited() {
			s.managers = readManagers(object)
		}
	}
	return s, nil
}

func (f *feed) key(namespace, name string) objectKey {
	return objectKey{f.cluster.Name, f.resource.GroupResource(), namespace, name}
}

// revision reads a resourceVersion. Kubernetes has promised since 1.35, and always kept, that it is a number.
func revision(resourceVersion string) int64 {
	number, _ := strconv.ParseInt(resourceVersion, 10, 64)
	return number
}
