package reports

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
)

var start = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)

// record writes a recording into a folder of dir, and returns a passed entry for it.
func record(t testing.TB, dir, name string, entries []recording.Entry) Entry {
	g := NewWithT(t)
	var text bytes.Buffer
	writer := recording.NewWriter(&text)
	for _, e := range entries {
		if err := writer.Write(e); err != nil {
			t.Fatal(err)
		}
	}
	g.Expect(writer.Flush()).To(Succeed())
	g.Expect(os.Mkdir(filepath.Join(dir, name), 0o755)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(dir, name, recording.FileName), text.Bytes(), 0o644)).To(Succeed())
	e := entry(name, judge.Passed)
	e.Folder = name
	return e
}

func header() recording.Entry {
	return recording.Entry{Header: &recording.Header{FormatVersion: 1, Time: start}}
}

// busy is a recording of n changes to n/10 Services in 20 clusters. Each update sets one annotation
// to a random value, which does not compress.
func busy(n int) []recording.Entry {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	entries, objects := []recording.Entry{header()}, max(n/10, 1)
	for i := range n {
		id, verb := i%objects, recording.Update
		if i < objects {
			verb = recording.Create
		}
		entries = append(entries, recording.Entry{Change: &recording.Change{
			Ref: recording.Ref{Cluster: fmt.Sprint("member", id%20+1), Kind: "Service", Namespace: "shop", Name: fmt.Sprint("web-", id)},
			Seq: int64(i + 1), Time: start.Add(time.Duration(i) * time.Millisecond), Verb: verb, Writer: fmt.Sprint("writer-", i%7),
			Object: fmt.Appendf(nil, `{"metadata":{"name":"web-%d","namespace":"shop","labels":{"app":"web"},"annotations":{"hash":"%016x"}},`+
				`"spec":{"type":"ClusterIP","selector":{"app":"web"},"ports":[{"name":"http","port":80,"protocol":"TCP"}]}}`, id, random.Uint64()),
		}})
	}
	return entries
}

// recreate judges a real recording of the scenario mcs-service-replaced, and puts it in dir. The
// recording ends after two rounds, and of what was there before step one it keeps Clusters and Services.
func recreate(t *testing.T, dir string) Entry {
	g := NewWithT(t)
	unzipped, err := gzip.NewReader(strings.NewReader(content(g, "testdata", "mcs-service-replaced.jsonl.gz")))
	g.Expect(err).NotTo(HaveOccurred())
	var entries []recording.Entry
	j := judge.New()
	for e, err := range recording.Read(unzipped) {
		g.Expect(err).NotTo(HaveOccurred())
		entries = append(entries, e)
		j.Add(e)
	}
	e := record(t, dir, entries[0].Header.Name, entries)
	e.Verdict = j.Verdict()
	return e
}

func BenchmarkWrite(b *testing.B) {
	for _, size := range []struct{ scenarios, changes int }{{1, 50_000}, {60, 3_000}} {
		b.Run(fmt.Sprintf("%dx%d", size.scenarios, size.changes), func(b *testing.B) {
			g, dir, entries := NewWithT(b), b.TempDir(), busy(size.changes)
			var result Result
			for i := range size.scenarios {
				result.Scenarios = append(result.Scenarios, record(b, dir, fmt.Sprint("busy-", i), entries))
			}
			for b.Loop() {
				g.Expect(Write(dir, result)).To(Succeed())
			}
			b.ReportMetric(float64(len(content(g, dir, HTMLFile)))/1e6, "html-MB")
		})
	}
}
