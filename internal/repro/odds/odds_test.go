package odds

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestTriesForIsTheFewestThatSuffice(t *testing.T) {
	g := NewWithT(t)
	g.Expect(TriesFor(0.5, 0.001)).To(Equal(10))
	g.Expect(TriesFor(0.5, 0.25)).To(Equal(2))
	g.Expect(TriesFor(0.1, 0.1)).To(Equal(22))
	g.Expect(TriesFor(0.9, 0.1)).To(Equal(1))
}

func TestFewTriesGiveCautiousChances(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Estimate(3, 3)).To(Equal(0.875))
	g.Expect(AtLeast(4, 4)).To(BeNumerically("~", 0.709, 0.001))
	g.Expect(AtLeast(1, 12)).To(BeNumerically("~", 0.025, 0.001))
	g.Expect(AtLeast(500, 1000)).To(BeNumerically("~", 0.480, 0.001))
}
