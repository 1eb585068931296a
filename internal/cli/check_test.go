package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/reports"
)

// These come from runs on the real programs, less unrelated objects and the bodies of requests.
const (
	replacedLog   = "testdata/member2-service-replaced.log.gz"
	ordinaryLog   = "testdata/member2-ordinary-operations.log.gz"
	knownIssueRun = "../../harness/judge/testdata/v1.18.2-delete-keeps-local-endpoints.jsonl.gz"
)

func runOffline(t *testing.T, args ...string) (status int, output string) {
	var both strings.Builder
	status = Main(t.Context(), args, &both, &both)
	return status, both.String()
}

func writeInput(t *testing.T, name string, lines ...string) string {
	path := filepath.Join(t.TempDir(), name)
	NewWithT(t).Expect(os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600)).To(Succeed())
	return path
}

const recordingHeader = `{"header":{"formatVersion":1,"name":"x"}}`

func TestCheck(t *testing.T) {
	empty := writeInput(t, "empty.jsonl", recordingHeader, `{"end":{}}`)
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{replacedLog}, exitFailed, "Service fedrig-test/web in member was deleted and made again"},
		{[]string{"member2=" + replacedLog}, exitFailed, "Endpoints fedrig-test/web in member2 was deleted and made again"},
		{[]string{ordinaryLog}, 0, "PASSED"},
		{[]string{ordinaryLog, replacedLog}, exitFailed, "in member-2 was deleted"},
		{[]string{replacedLog, "--silence", "1ms"}, 0, "PASSED"},
		{[]string{knownIssueRun}, 0, "KNOWN"},
		{[]string{knownIssueRun, "--strict"}, exitFailed, "had no ready endpoints"},
		{[]string{writeInput(t, "gap.jsonl", recordingHeader, `{"gap":{"cluster":"member1"}}`)}, exitHarness, "may have been lost"},
		{[]string{empty}, exitBadInput, "nothing to judge"},
		{[]string{writeInput(t, "broken.jsonl", recordingHeader, "{")}, exitBadInput, "broken.jsonl: line 2"},
		{[]string{writeInput(t, "web.yaml", "kind: Service")}, exitBadInput, "web.yaml: line 1: not an audit event"},
		{[]string{replacedLog, empty}, exitBadInput, "checked alone"},
		{[]string{"member1=missing.log"}, exitBadInput, "missing.log"},
		{[]string{t.TempDir()}, exitBadInput, "holds no recording.jsonl"},
		{nil, exitBadInput, "--help"},
	} {
		if status, output := runOffline(t, append([]string{"check"}, c.args...)...); status != c.status || !strings.Contains(output, c.want) {
			t.Errorf("check %q: exit %d, want %d and %q in:\n%s", c.args, status, c.status, c.want, output)
		}
	}
}

func TestCheckWritesAResultThatChecksTheSame(t *testing.T) {
	g := NewWithT(t)
	first, second := t.TempDir(), t.TempDir()
	verdict := func(input, out string) judge.Verdict {
		status, output := runOffline(t, "check", input, "--out", out)
		g.Expect(status).To(Equal(exitFailed), output)
		result, err := reports.Read(out)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(result.Scenarios).To(HaveLen(1))
		return result.Scenarios[0].Verdict
	}

	fromLog := verdict(replacedLog, first)
	g.Expect(verdict(first, second)).To(Equal(fromLog))

	status, output := runOffline(t, "check", first, "--out", first)
	g.Expect(status).To(Equal(exitBadInput))
	g.Expect(output).To(ContainSubstring("--out would clear"))
	for _, name := range []string{reports.JUnitFile, reports.SummaryFile, reports.HTMLFile, "audit-logs/recording.jsonl"} {
		g.Expect(filepath.Join(first, name)).To(BeARegularFile())
	}
}

func TestTimeline(t *testing.T) {
	g := NewWithT(t)
	const web = `"cluster":"member1","kind":"Service","namespace":"shop","name":"web","time":"0001-01-01T00:00:01Z"`
	path := writeInput(t, "recording.jsonl", recordingHeader,
		`{"change":{`+web+`,"verb":"existing","object":{"spec":{"port":80}}}}`,
		`{"step":{"id":1,"name":"edit\u001b[2J"}}`,
		`{"change":{"cluster":"member1","kind":"Service","name":"db","verb":"create"}}`,
		`{"change":{`+web+`,"verb":"update","writer":"fedrig","byStep":true,"object":{"spec":{"port":81,"type":"NodePort"}}}}`,
		`{"attempt":{`+web+`,"verb":"patch","writer":"karmada","code":422,"message":"invalid"}}`,
	)

	status, output := runOffline(t, "timeline", filepath.Dir(path), "member1/service/web")
	g.Expect(status).To(BeZero())
	g.Expect(output).To(Equal(`  +1.000s  member1  existing Service shop/web
--- edit\x1b[2J
  +1.000s  member1  update Service shop/web, by fedrig (a step)
             /spec/port: 80 -> 81
             /spec/type: (absent) -> "NodePort"
  +1.000s  member1  patch Service shop/web, by karmada, refused with 422 invalid
`))

	_, output = runOffline(t, "timeline", knownIssueRun, "member2/EndpointSlice/web")
	g.Expect(output).To(MatchRegexp(`delete EndpointSlice fedrig-test/web-\w+, by karmada-controller-manager\n.*create EndpointSlice`))

	for _, args := range [][]string{{path, "member2/Service/web"}, {path, "Service/web", "-n", "other"}, {path, "web"}, {replacedLog, "Service/web"}} {
		status, output = runOffline(t, append([]string{"timeline"}, args...)...)
		g.Expect(status).To(Equal(exitBadInput), output)
	}
}
