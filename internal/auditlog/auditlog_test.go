package auditlog

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/unscripted"
)

// line is an audit event at a given millisecond. With no response it is at the level Metadata.
func line(ms int, agent, verb, resource, name string, code int, response string) string {
	if response != "" {
		response = `,"responseObject":` + response
	}
	at := time.UnixMilli(1_800_000_000_000 + int64(ms)).UTC().Format(time.RFC3339Nano)
	return fmt.Sprintf(`{"kind":"Event","auditID":"%d","stage":"ResponseComplete","verb":%q,"userAgent":"%s/v1","requestReceivedTimestamp":%q,`+
		`"objectRef":{"resource":%q,"namespace":"shop","name":%q},"responseStatus":{"code":%d}%s}`+"\n", ms, verb, agent, at, resource, name, code, response)
}

func object(kind, name, uid string, version int, metadata string) string {
	return fmt.Sprintf(`{"kind":%q,"metadata":{"name":%q,"uid":%q,"resourceVersion":"%d"%s}}`, kind, name, uid, version, metadata)
}

func service(ms int, agent, verb, uid string, version int, metadata string) string {
	return line(ms, agent, verb, "services", "web", 200, object("Service", "web", uid, version, metadata))
}

func replayed(t testing.TB, text io.Reader, emit func(recording.Entry)) error {
	logs, err := New()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = logs.Close() }()
	if err := logs.Read(t.Context(), "member", "audit.log", text); err != nil {
		return err
	}
	return logs.Replay(t.Context(), recording.Header{}, unscripted.DefaultSilence, emit)
}

func check(t *testing.T, text string) (changes, findings string, v judge.Verdict) {
	t.Helper()
	j := judge.New()
	var seen, found []string
	err := replayed(t, strings.NewReader(text), func(e recording.Entry) {
		if j.Add(e); e.Change != nil {
			seen = append(seen, string(e.Change.Verb)+" "+e.Change.Kind)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range j.Findings() {
		found = append(found, string(f.Rule)+" "+f.Kind)
	}
	return strings.Join(seen, ", "), strings.Join(found, ", "), j.Verdict()
}

func recreate(deleter string, gap int) []string {
	return []string{
		service(0, "karmada", "create", "1", 1, ""),
		service(100, deleter, "delete", "1", 2, ""),
		service(100+gap, "karmada", "create", "2", 4, ""),
		line(110+gap, "kube", "create", "endpoints", "web", 201, object("Endpoints", "web", "3", 5, "")),
	}
}

const (
	recreated     = "create Service, delete Service, delete Endpoints, create Service, create Endpoints"
	bothRecreated = "recreate Service, recreate Endpoints"
)

func TestChangesAndFindings(t *testing.T) {
	const terminating, labelled = `,"deletionTimestamp":"2027-01-01T00:00:00Z"`, `,"labels":{"a":"%d"}`
	var loop, busy []string
	for i := range 40 {
		loop = append(loop, service(i*1000, "karmada", "update", "1", i+1, fmt.Sprintf(labelled, i)))
	}
	for i := range 100 {
		busy = append(busy, line(200+i*1000, "kubelet", "patch", "nodes", "n", 200, ""))
	}
	for _, c := range []struct {
		name              string
		lines             []string
		changes, findings string
	}{
		{"a recreate", recreate("karmada", 100), recreated, bothRecreated},
		{"by a person", recreate("kubectl", 100), recreated, ""},
		{"after a silence", recreate("karmada", 6000), recreated, ""},
		{"much later, in a cluster that is never silent", append(recreate("karmada", 99_000), busy...), "*", ""},
		{"the level Metadata", []string{
			line(0, "karmada", "delete", "services", "web", 200, ""),
			line(5, "kube", "create", "endpointslices", "", 201, ""),
			line(10, "karmada", "patch", "services", "web", 201, ""),
		}, "delete Service, delete Endpoints, create Service", "recreate Service"},
		{"writes that overtook each other, a no-op and a conflict", []string{
			service(0, "karmada", "create", "1", 1, ""),
			service(10, "karmada", "update", "1", 3, fmt.Sprintf(labelled, 1)),
			service(11, "karmada", "update", "1", 2, `,"annotations":{}`),
			service(20, "karmada", "update", "1", 3, fmt.Sprintf(labelled, 1)),
			line(30, "karmada", "update", "services", "web", 409, `{"kind":"Status"}`),
		}, "create Service, update Service, update Service", ""},
		{"the last finalizer", []string{
			line(0, "karmada", "delete", "works", "w", 200, object("Work", "w", "1", 2, terminating+`,"finalizers":["f"]`)),
			line(10, "karmada", "update", "works", "w", 200, object("Work", "w", "1", 2, terminating)),
			line(11, "karmada", "update", "works", "w", 200, object("Work", "w", "1", 2, terminating+`,"finalizers":["f"]`)),
		}, "update Work, delete Work", ""},
		{"a grace period, a Status and a collection", []string{
			line(0, "kube", "delete", "pods", "p", 200, object("Pod", "p", "1", 2, terminating+`,"deletionGracePeriodSeconds":30`)),
			line(1, "kubelet", "delete", "pods", "p", 200, object("Pod", "p", "1", 3, terminating+`,"deletionGracePeriodSeconds":0`)),
			line(2, "kube", "delete", "configmaps", "c", 200, `{"kind":"Status","metadata":{},"details":{"uid":"2"}}`),
			line(3, "kube", "deletecollection", "widgets", "", 200, `{"kind":"WidgetList","items":[{"metadata":{"name":"a"}},{"metadata":{"name":"b"}}]}`),
		}, "update Pod, delete Pod, delete ConfigMap, delete Widget, delete Widget", ""},
		{"a loop", loop, "*", "loop Service"},
	} {
		changes, findings, _ := check(t, strings.Join(c.lines, ""))
		if c.changes != "*" && changes != c.changes || findings != c.findings {
			t.Errorf("%s: got %q and %q, want %q and %q", c.name, changes, findings, c.changes, c.findings)
		}
	}
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func TestEveryFormOfALogReadsTheSame(t *testing.T) {
	lines := recreate("karmada", 100)
	plain := strings.Join(lines, "")
	reversed := slices.Clone(lines)
	slices.Reverse(reversed)
	for name, text := range map[string]string{
		"gzip":           zipped(plain),
		"cut gzip":       strings.TrimSuffix(zipped(plain), zipped(plain)[len(zipped(plain))-6:]),
		"reversed":       strings.Join(reversed, ""),
		"twice":          plain + plain,
		"two stages":     strings.ReplaceAll(plain, "ResponseComplete", "RequestReceived") + plain,
		"a cut line":     plain + lines[0][:50],
		"BOM and CRLF":   "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n\r\n"),
		"webhook's list": `{"kind":"EventList","items":[` + strings.ReplaceAll(strings.TrimSpace(plain), "\n", ",") + "]}",
	} {
		changes, findings, v := check(t, text)
		if cut := strings.Contains(v.Notes[0], "cut short"); changes != recreated || findings != bothRecreated || cut != strings.Contains(name, "cut") {
			t.Errorf("%s: got %q and %q, with notes %q", name, changes, findings, v.Notes)
		}
	}
}

func TestMetadataLevelIsNoted(t *testing.T) {
	if _, _, v := check(t, line(0, "karmada", "update", "services", "web", 200, "")); !strings.Contains(v.Notes[0], "cannot show flap") {
		t.Errorf("notes = %q", v.Notes)
	}
}

func TestBadInput(t *testing.T) {
	good := recreate("karmada", 1)[0]
	for text, want := range map[string]string{
		"":                    "audit.log: line 1: the file is empty",
		"apiVersion: v1":      "audit.log: line 1: not an audit event",
		good + "{\n" + good:   "audit.log: line 2: not an audit event",
		good + `{"msg":"hi"}`: "audit.log: line 2: not an audit event",
		"\x1f\x8b":            "audit.log: unexpected EOF",
		line(0, "x", "get", "services", "web", 200, "") + line(1, "x", "update", "leases", "l", 200, ""): "nothing to judge",
	} {
		if err := replayed(t, strings.NewReader(text), func(recording.Entry) {}); !fault.IsBadInput(err) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestSecretsAreRedacted(t *testing.T) {
	const data = `"metadata":{"name":"s"},"data":{"k":"aHVudGVyMg=="}`
	text := line(0, "x", "create", "secrets", "s", 201, `{"kind":"Secret",`+data+`}`) +
		strings.Replace(line(1, "x", "update", "secrets", "s", 422, ""), "422", `422,"message":"bad value hunter2"`, 1) +
		line(2, "x", "deletecollection", "secrets", "", 200, `{"kind":"SecretList","items":[{`+data+`}]}`)
	var all []recording.Entry
	if err := replayed(t, strings.NewReader(text), func(e recording.Entry) { all = append(all, e) }); err != nil {
		t.Fatal(err)
	}
	out, err := json.Marshal(all)
	if text := string(out); err != nil || strings.Contains(text, "hunter2") || strings.Contains(text, "aHVu") || strings.Count(text, "redacted:") != 2 {
		t.Errorf("%v: %s", err, out)
	}
}

// FuzzRead demands that any input is either bad input or a recording that can be written and judged.
func FuzzRead(f *testing.F) {
	f.Add(strings.Join(recreate("karmada", 100), ""))
	f.Add(zipped(strings.Join(recreate("kubectl", 100), "")))
	f.Add(line(0, "x", "deletecollection", "endpointslices", "", 200,
		`{"kind":"EndpointSliceList","items":[{"metadata":{"name":"a","managedFields":[]},"endpoints":[{"targetRef":{"name":"p"}}]}]}`))
	f.Fuzz(func(t *testing.T, text string) {
		j, out := judge.New(), recording.NewWriter(io.Discard)
		err := replayed(t, strings.NewReader(text), func(e recording.Entry) {
			if j.Add(e); out.Write(e) != nil {
				t.Fatalf("cannot write %+v", e)
			}
		})
		if status := j.Verdict().Status; err != nil && !fault.IsBadInput(err) || status == judge.Errored {
			t.Fatalf("error %v, status %s", err, status)
		}
	})
}

// generated is an endless log of writes only, to 2,000 Services and to pods with ever new names.
type generated struct {
	pending bytes.Buffer
	random  *rand.Rand
	round   int
}

func (g *generated) Read(p []byte) (int, error) {
	if g.pending.Len() == 0 {
		g.round++
		ms, name, pod := g.round*30, fmt.Sprint("web-", g.random.IntN(2000)), fmt.Sprint("pod-", g.round)
		filler := fmt.Sprintf(`,"labels":{"a":"%d"},"annotations":{%s"z":""}`, g.round, strings.Repeat(`"example.com/note":"some thirty characters of text",`, 30))
		g.pending.WriteString(line(ms, "karmada", "update", "services", name, 200, object("Service", name, name, g.round, filler)))
		g.pending.WriteString(line(ms+10, "kube", "create", "pods", pod, 201, object("Pod", pod, pod, g.round, filler)))
		g.pending.WriteString(line(ms+20, "kube", "delete", "pods", pod, 200, object("Pod", pod, pod, g.round, filler)))
	}
	return g.pending.Read(p)
}

// BenchmarkGigabyte reads and judges 1 GB. The targets are 60 s and 500 MiB.
func BenchmarkGigabyte(b *testing.B) {
	const size = 1e9
	b.SetBytes(size)
	for b.Loop() {
		j := judge.New()
		if err := replayed(b, io.LimitReader(&generated{random: rand.New(rand.NewPCG(1, 0))}, size), j.Add); err != nil {
			b.Fatal(err)
		}
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		b.ReportMetric(float64(stats.Sys)/(1<<20), "peak-MiB")
		b.ReportMetric(float64(j.Verdict().ObjectsJudged), "objects")
	}
}
