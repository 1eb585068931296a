package recorder

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/redact"
)

// bench feeds a recorder watch events and audit lines by hand, in the orders that servers give them.
type bench struct {
	*WithT
	*Recorder
	log     *os.File
	clock   time.Time
	emitted []string
}

func newBench(t *testing.T) *bench {
	t.Helper()
	b := &bench{WithT: NewWithT(t), clock: time.Now().Add(-time.Minute)}
	var err error
	b.log, err = os.Create(filepath.Join(t.TempDir(), "audit.log"))
	b.Expect(err).NotTo(HaveOccurred())
	b.Recorder = &Recorder{
		options: Options{OneEtcd: true, Redactor: redact.New(), Emit: b.emit},
		writes:  map[objectKey][]*write{}, serviceDeletes: map[objectKey]*write{},
	}
	c := &cluster{Source: Source{Name: "member1"}, recorder: b.Recorder, logs: []*auditLog{openAuditLog(b.log.Name())}, feeds: map[schema.GroupResource]*feed{}}
	for resource, kind := range map[string]string{"services": "Service", "endpoints": "Endpoints", "pods": "Pod", "secrets": "Secret"} {
		c.feeds[schema.GroupResource{Resource: resource}] = &feed{cluster: c, resource: schema.GroupVersionResource{Version: "v1", Resource: resource}, kind: kind, objects: map[objectKey]*state{}}
	}
	b.clusters = []*cluster{c}
	t.Cleanup(func() { c.logs[0].close(); _ = b.log.Close() })
	return b
}

func (b *bench) emit(entry recording.Entry) {
	switch {
	case entry.Change != nil:
		b.emitted = append(b.emitted, fmt.Sprint(entry.Change.Verb, " ", entry.Change.Kind, " ", entry.Change.ResourceVersion, " by ", entry.Change.Writer))
	case entry.Attempt != nil:
		b.emitted = append(b.emitted, fmt.Sprint("attempt ", entry.Attempt.Code, " by ", entry.Attempt.Writer))
	case entry.Gap != nil:
		b.emitted = append(b.emitted, "gap")
	}
}

func (b *bench) feed(resource string) *feed {
	return b.clusters[0].feeds[schema.GroupResource{Resource: resource}]
}

func object(revision int, metadata ...string) string {
	return fmt.Sprintf(`{"metadata":{"name":"web","namespace":"test","uid":"u","resourceVersion":"%d"%s}}`, revision, strings.Join(append([]string{""}, metadata...), ","))
}

const (
	terminating = `"deletionTimestamp":"2026-01-01T00:00:00Z"`
	finalized   = `"finalizers":["keep"]`
	deleted     = `{"kind":"Status","details":{"uid":"u"}}`
)

func (b *bench) watched(verb recording.Verb, resource, object string) {
	f := b.feed(resource)
	s, err := f.read([]byte(object))
	b.Expect(err).NotTo(HaveOccurred())
	b.observe(f, verb, s)
	f.position = s.revision
}

func (b *bench) logged(writer, verb, resource string, code int, response string) {
	b.clock = b.clock.Add(time.Millisecond)
	resource, subresource, _ := strings.Cut(resource, "/")
	event := map[string]any{
		"stage": "ResponseComplete", "verb": verb, "userAgent": writer + "/v1", "responseStatus": map[string]int{"code": code},
		"objectRef":                map[string]string{"resource": resource, "subresource": subresource, "namespace": "test", "name": "web"},
		"requestReceivedTimestamp": b.clock, "stageTimestamp": b.clock,
	}
	if response != "" {
		event["responseObject"] = json.RawMessage(response)
	}
	b.Expect(json.NewEncoder(b.log).Encode(event)).To(Succeed())
}

func (b *bench) expect(emitted ...string) {
	b.THelper()
	b.Expect(b.flush(time.Now())).To(BeTrue())
	b.Expect(b.emitted).To(Equal(emitted))
}

func TestChangesStandInTheOrderOfRevisionsWithTheirWriters(t *testing.T) {
	b := newBench(t)
	b.watched(recording.Create, "endpoints", object(11))
	b.watched(recording.Create, "services", object(10))
	b.logged("endpoints", "create", "endpoints", 201, object(11))
	b.logged("karmada", "create", "services", 201, object(10))
	b.logged("idle", "update", "services", 200, object(10))
	b.logged("stale", "update", "services", 409, "")
	b.expect("create Service 10 by karmada", "create Endpoints 11 by endpoints", "attempt 200 by idle", "attempt 409 by stale")
}

func TestEachSideWaitsForTheOther(t *testing.T) {
	b := newBench(t)
	b.watched(recording.Create, "services", object(10))
	b.Expect(b.flush(time.Now())).To(BeFalse())
	b.logged("first", "create", "services", 201, object(10))
	b.logged("second", "update", "services", 200, object(12))
	b.Expect(b.flush(time.Now())).To(BeFalse())
	b.watched(recording.Update, "services", object(12))
	b.expect("create Service 10 by first", "update Service 12 by second")
}

func TestEndpointsThatGoUnloggedAreCreditedToTheServicesDeleter(t *testing.T) {
	b := newBench(t)
	b.watched(recording.Delete, "services", object(20))
	b.watched(recording.Delete, "endpoints", object(21))
	b.logged("karmada", "delete", "services", 200, deleted)
	b.expect("delete Service 20 by karmada", "delete Endpoints 21 by karmada")
}

func TestTheLastFinalizersRemoverIsTheDeleter(t *testing.T) {
	b := newBench(t)
	b.watched(recording.Update, "services", object(30, terminating, finalized))
	b.watched(recording.Delete, "services", object(31, terminating, finalized))
	b.logged("user", "delete", "services", 200, object(30, terminating, finalized))
	b.logged("finalizer", "update", "services", 200, object(30, terminating))
	b.expect("update Service 30 by user", "delete Service 31 by finalizer")
}

func TestAPodsWholeLife(t *testing.T) {
	b := newBench(t)
	b.watched(recording.Create, "pods", object(40))
	b.watched(recording.Update, "pods", object(41))
	b.watched(recording.Update, "pods", object(42, terminating))
	b.watched(recording.Update, "pods", object(43, terminating))
	b.watched(recording.Delete, "pods", object(44, terminating))
	b.logged("replicaset", "create", "pods", 201, object(40))
	b.logged("scheduler", "create", "pods/binding", 201, `{"kind":"Status"}`)
	b.logged("replicaset", "delete", "pods", 200, object(42, terminating))
	b.logged("kwok", "delete", "pods", 200, object(44, terminating))
	b.expect("create Pod 40 by replicaset", "update Pod 41 by scheduler", "update Pod 42 by replicaset", "update Pod 43 by kwok", "delete Pod 44 by kwok")
}

func TestWritesWithoutABodyJoinByName(t *testing.T) {
	b := newBench(t)
	b.watched(recording.Create, "secrets", object(50))
	b.watched(recording.Update, "secrets", object(51))
	b.logged("filler", "update", "secrets", 200, "")
	b.logged("maker", "create", "secrets", 201, "")
	b.expect("create Secret 50 by maker", "update Secret 51 by filler")
}

func TestWhatARelistSkippedIsRecoveredOrOwnedUpTo(t *testing.T) {
	b := newBench(t)
	b.watched(recording.Create, "services", object(62))
	b.feed("services").blindTo, b.feed("pods").blindTo, b.feed("pods").position = 70, 70, 70
	b.logged("first", "create", "services", 201, object(61))
	b.logged("second", "update", "services", 200, object(62))
	b.logged("vanished", "create", "pods", 201, object(63))
	b.expect("gap", "create Service 61 by first", "update Service 62 by second")
}

func TestAWriteThatNoWatchDeliversIsAGap(t *testing.T) {
	b := newBench(t)
	b.logged("karmada", "update", "services", 200, object(80))
	b.Expect(b.flush(time.Now())).To(BeFalse())
	for _, writes := range b.writes {
		writes[0].read = time.Now().Add(-2 * watchPatience)
	}
	b.expect("gap")
}
