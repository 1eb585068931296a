package compare

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
)

func TestTableSumsTheMembersAndStarsWhatDiffers(t *testing.T) {
	flap := func(cluster string, count int) judge.Finding {
		return judge.Finding{Rule: judge.Flap, Severity: judge.Error, Count: count, Ref: recording.Ref{Cluster: cluster, Kind: "Service"}}
	}
	same := judge.WriteCount{Writer: "scheduler", Cluster: "karmada", Kind: "Binding", Changes: 2, Refused: 1}
	before := judge.Verdict{Status: judge.Failed, FailedStep: "a\tb\x1b", Findings: []judge.Finding{flap("m1", 2), flap("m2", 3)}, Writes: []judge.WriteCount{
		same, {Writer: "manager", Cluster: "m1", Kind: "Service", Changes: 4, NoOps: 1}, {Writer: "manager", Cluster: "m2", Kind: "Service", Changes: 5},
	}}
	after := judge.Verdict{Status: judge.Passed, Writes: []judge.WriteCount{same}}

	NewWithT(t).Expect(Table(Side{"old", before}, Side{"new", after})).To(Equal(`  Verdict  old       new
* status   failed    passed
* step     a\tb\x1b  -

  Findings  rule  in       kind     old  new
* error     flap  members  Service  5    -

  Writes (changed/no-op/refused)  in       kind     old    new
* manager                         members  Service  9/1/0  -
  scheduler                       karmada  Binding  2/0/1  2/0/1
`))
}
