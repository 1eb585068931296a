package reports

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
)

var web = recording.Ref{Cluster: "member1", Kind: "Service", Namespace: "shop", Name: "web"}

func change(seq int64, verb recording.Verb, object string) recording.Entry {
	return recording.Entry{Change: &recording.Change{
		Ref: web, Seq: seq, Time: start.Add(time.Duration(seq) * time.Second), Verb: verb, Writer: "writer", Object: []byte(object),
	}}
}

func TestTimelineFollowsAnObject(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	attempt := func(code int) recording.Entry {
		return recording.Entry{Attempt: &recording.Attempt{Ref: web, Time: start.Add(6 * time.Second), Verb: "patch", Writer: "writer", Code: code, Message: "no"}}
	}
	e := record(t, dir, "web", []recording.Entry{
		header(),
		change(1, recording.Existing, `{"spec":{"clusterIP":"a"}}`),
		change(2, recording.Update, `{"spec":{"clusterIP":"b"}}`),
		change(3, recording.Delete, `{"spec":{"clusterIP":"b"}}`),
		change(4, recording.Create, `{"spec":{"clusterIP":"c"}}`),
		change(5, recording.Update, ""),
		attempt(200), attempt(409), attempt(422),
	})

	got := buildTimeline(dir, e, []judge.Finding{{Ref: web, Trail: []judge.Link{{Verb: "restart", Step: "kick", Time: start.Add(2 * time.Second)}, {Seq: 4}}}})

	g.Expect(got.Lanes).To(Equal([]lane{{Ref: web, Existed: true}, {}}))
	g.Expect(got.Marks).To(Equal([]mark{
		{Time: 0, Verb: "update", Diff: []fieldDiff{{Field: "/spec/clusterIP", Before: `"a"`, After: `"b"`}}},
		{Time: 1000, Verb: "delete", Object: `{"spec":{"clusterIP":"b"}}`},
		{Time: 2000, Verb: "create", Again: true, Note: "It differs from the deleted one in:", Diff: []fieldDiff{{Field: "/spec/clusterIP", Before: `"b"`, After: `"c"`}}},
		{Time: 3000, Verb: "update", Note: "The object's content was not recorded."},
		{Time: 4000, Verb: "refused", Note: "The patch was refused with 422: no"},
		{Time: 0, Lane: 1, Writer: 1, Verb: "restart", Step: "kick"},
	}))
	g.Expect(got.Findings[0].Trail).To(Equal([]int{5, 2}))
}

func TestTimelineKeepsATrailsValuesPastItsBudget(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	entries, last := []recording.Entry{header()}, int64(diffBudget/valueCharacters)
	for seq := int64(1); seq <= last; seq++ {
		entries = append(entries, change(seq, recording.Update, fmt.Sprintf(`{"data":"%d%s"}`, seq, strings.Repeat("x", valueCharacters))))
	}

	marks := buildTimeline(dir, record(t, dir, "web", entries), []judge.Finding{{Trail: []judge.Link{{Seq: last}}}}).Marks

	g.Expect(marks).To(HaveLen(int(last)))
	g.Expect(marks[last-2]).To(And(HaveField("Diff", []fieldDiff{{Field: "/data"}}), HaveField("Note", "The values are in the recording.")))
	g.Expect(marks[last-1].Diff[0].After).To(And(HavePrefix(`"%dxx`, last), HaveSuffix("x…")))
}

func TestTimelineKeepsWhatCameBeforeABrokenLine(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	e := record(t, dir, "web", busy(3))
	path := filepath.Join(e.Folder, recording.FileName)
	g.Expect(os.WriteFile(filepath.Join(dir, path), []byte(content(g, dir, path)+"broken\n{}\n"), 0o644)).To(Succeed())

	got := buildTimeline(dir, e, nil)

	g.Expect(got.Marks).To(HaveLen(3))
	g.Expect(got.Problem).To(ContainSubstring("line 5"))
}
