package batch

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/internal/fault"
)

func namesOf(t *testing.T, selection Selection, paths ...string) (names []string) {
	t.Helper()
	selected, err := selection.Load(paths...)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, scenario := range selected {
		names = append(names, scenario.Metadata.Name)
	}
	return names
}

func TestShardsSplitTheSuiteEvenly(t *testing.T) {
	g, whole := NewWithT(t), namesOf(t, Selection{})
	const shards = 3
	var joined []string
	for i := range shards {
		shard := namesOf(t, Selection{Shard: fmt.Sprint(i, "/", shards)})
		g.Expect(len(shard)).To(BeElementOf(len(whole)/shards, len(whole)/shards+1))
		joined = append(joined, shard...)
	}
	g.Expect(joined).To(ConsistOf(whole))
}

func TestAShardDoesNotDependOnTheOrderGiven(t *testing.T) {
	first := Selection{Shard: "0/2"}
	NewWithT(t).Expect(namesOf(t, first, "quota-deleted", "mcs-one-way")).To(Equal(namesOf(t, first, "mcs-one-way", "quota-deleted")))
}

func TestBadAndEmptySelectionsAreTheUsersFault(t *testing.T) {
	for _, selection := range []Selection{{Shard: "2/2"}, {Shard: "-1/2"}, {Shard: "1"}, {Shard: "0/0"}, {Shard: "999/1000"}, {Selector: "area=none"}, {Selector: "a=b=c"}} {
		NewWithT(t).Expect(selection.Load()).Error().To(Satisfy(fault.IsBadInput), "%+v", selection)
	}
}
