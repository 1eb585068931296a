package proc

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
	"github.com/fedrig/fedrig/internal/fault"
)

func newGroup(t *testing.T) *Group {
	t.Helper()
	// Paths reach a shell, and must stay words there.
	temp := filepath.Join(t.TempDir(), "it's a=$HOME %s")
	NewWithT(t).Expect(os.Mkdir(temp, 0o700)).To(Succeed())
	t.Setenv("TMPDIR", temp)
	group, err := NewGroup()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = group.Close() })
	return group
}

// shell is a process that is ready once its script has printed "up".
func shell(group *Group, script string) Spec {
	spec := Spec{Cluster: "member1", Program: binaries.Program{Name: "demo", Path: "/bin/sh"}, Args: []string{"-c", script}}
	spec.Ready = func(context.Context) error {
		if log, _ := os.ReadFile(group.LogPath("member1", "demo.log")); !strings.Contains(string(log), "up") {
			return errors.New("not up")
		}
		return nil
	}
	return spec
}

func TestAProcessThatDiesWhileStartingGivesItsLogAndNotATimeout(t *testing.T) {
	g, group := NewWithT(t), newGroup(t)
	err := group.Start(t.Context(), shell(group, "echo 'bind: address already in use'; exit 4"))
	g.Expect(err).To(MatchError(And(ContainSubstring("member1/demo exited with status 4"), ContainSubstring("address already in use"))))
	exit, _ := errors.AsType[*Exit](err)
	g.Expect(exit.MachineFault()).To(BeTrue())
}

func TestAProcessGetsItsFolderAndTimerSlack(t *testing.T) {
	g, group := NewWithT(t), newGroup(t)
	spec := shell(group, "cat /proc/self/timerslack_ns >slack; echo up; exec sleep 60")
	spec.Dir, spec.TimerSlack = group.Dir, 7*time.Millisecond
	g.Expect(group.Start(t.Context(), spec)).To(Succeed())
	g.Expect(group.Path("slack")).To(BeARegularFile())
	if runtime.GOOS == "linux" {
		g.Expect(os.ReadFile(group.Path("slack"))).To(BeEquivalentTo("7000000\n"))
	}
}

func TestARefusedFlagIsTheUsersOnlyIfTheyGaveOne(t *testing.T) {
	for _, theirs := range []bool{true, false} {
		group := newGroup(t)
		spec := shell(group, "echo 'Error: unknown flag: --nope'; exit 1")
		spec.UserArgs = theirs
		NewWithT(t).Expect(fault.IsBadInput(group.Start(t.Context(), spec))).To(Equal(theirs))
	}
}

func TestOnlyAnExitByItselfIsReported(t *testing.T) {
	g, group := NewWithT(t), newGroup(t)
	trigger := filepath.Join(t.TempDir(), "trigger")
	process, err := group.Add(shell(group, "echo up; until [ -e "+trigger+" ]; do sleep 0.02; done; echo the cause; echo 'panic: boom'; seq 100; exit 2"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(process.Start(t.Context())).To(Succeed())
	process.Stop()
	g.Expect(process.Running()).To(BeFalse())

	g.Expect(process.Start(t.Context())).To(Succeed())
	g.Expect(os.WriteFile(trigger, nil, 0o600)).To(Succeed())
	var exit *Exit
	g.Eventually(group.Exits(), time.Minute).Should(Receive(&exit))
	g.Expect(exit).To(MatchError(And(ContainSubstring("status 2"), ContainSubstring("the cause\n  panic: boom"))))
}

func TestOnlyAbandonedFoldersOfOursAreCleared(t *testing.T) {
	g, live := NewWithT(t), newGroup(t)
	abandoned, foreign := filepath.Join(os.TempDir(), folderPrefix+"dead"), filepath.Join(os.TempDir(), folderPrefix+"notes")
	g.Expect(errors.Join(os.Mkdir(abandoned, 0o700), os.Mkdir(foreign, 0o700), os.WriteFile(filepath.Join(abandoned, ownerFile), nil, 0o600))).To(Succeed())

	next, err := NewGroup()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(next.Close()).To(Succeed())
	g.Expect(filepath.Glob(filepath.Join(os.TempDir(), "*"))).To(ConsistOf(live.Dir, foreign))
}

func TestARelayCanBeCutAndRestored(t *testing.T) {
	g, group := NewWithT(t), newGroup(t)
	server, err := net.Listen("tcp", Loopback+":0")
	g.Expect(err).NotTo(HaveOccurred())
	group.Own(server)
	go func() {
		for connection, err := server.Accept(); err == nil; connection, err = server.Accept() {
			go func() { _, _ = io.Copy(connection, connection) }()
		}
	}()
	relay, err := group.NewRelay(server.Addr().String())
	g.Expect(err).NotTo(HaveOccurred())
	echo := func(connection net.Conn) error {
		_, _ = connection.Write([]byte("x"))
		_, err := connection.Read(make([]byte, 1))
		return err
	}

	open, err := net.Dial("tcp", relay.Port.Address())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(echo(open)).To(Succeed())
	g.Expect(relay.Close()).To(Succeed())
	g.Expect(echo(open)).NotTo(Succeed())
	g.Expect(net.Dial("tcp", relay.Port.Address())).Error().To(MatchError(ContainSubstring("refused")))

	g.Expect(relay.Open()).To(Succeed())
	again, err := net.Dial("tcp", relay.Port.Address())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(echo(again)).To(Succeed())
}

func TestQueuesAreReadFromEitherKindOfMetric(t *testing.T) {
	g := NewWithT(t)
	const controllers = `controller_runtime_active_workers{controller="work"} 1
controller_runtime_reconcile_total{controller="work",result="error"} 2
controller_runtime_reconcile_total{controller="work",result="success"} 3
`
	const queues = `# HELP workqueue_adds_total Total number of adds
workqueue_adds_total{controller="a",name="resource detector"} 1.2e+06
workqueue_work_duration_seconds_count{controller="a",name="resource detector"} 7
workqueue_work_duration_seconds_sum{controller="a",name="resource detector"} 0.5
`
	g.Expect(parseQueues(strings.NewReader(controllers))).To(Equal(map[string]Queue{"work": {Added: 6, Done: 5}}))
	g.Expect(parseQueues(strings.NewReader(controllers + queues))).To(Equal(map[string]Queue{"resource detector": {Added: 1_200_000, Done: 7}}))
}
