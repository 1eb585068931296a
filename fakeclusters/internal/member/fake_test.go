package member

import (
	"runtime"
	"testing"

	. "github.com/onsi/gomega"
)

func TestMembersShareTheCoresAndTheUsersEnvironmentWins(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	t.Setenv("GOGC", "")
	t.Setenv("GODEBUG", "gctrace=1")
	g := NewWithT(t)
	g.Expect(Env(2)).To(ConsistOf("GOGC=40", "GOMAXPROCS=4"))
	g.Expect(Env(50)).To(ContainElement("GOMAXPROCS=1"))
}

func TestOnlyALargeFleetsTimersAreLate(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	g := NewWithT(t)
	g.Expect(TimerSlack(10)).To(BeZero())
	if runtime.GOOS == "linux" {
		g.Expect(TimerSlack(11)).To(BeNumerically(">", 0))
	}
}
