package binaries

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/mod/modfile"

	"github.com/fedrig/fedrig/internal/fault"
)

// tinySource is a checkout with one small program, which the real toolchain builds in a moment.
func tinySource(t *testing.T) *source {
	t.Helper()
	checkout := t.TempDir()
	for name, content := range map[string]string{
		"go.mod":           "module example.com/tiny\n\ngo 1.22\n",
		"cmd/demo/main.go": "package main\n\nfunc main() { println(\"built\") }\n",
	} {
		NewWithT(t).Expect(writeWhole(filepath.Join(checkout, name), []byte(content))).To(Succeed())
	}
	return &source{title: "Tiny", module: "example.com/tiny", checkout: checkout, dir: filepath.Join(t.TempDir(), "tiny")}
}

func TestConcurrentBuildsBuildOnceAfterAnInterruptedOne(t *testing.T) {
	g, tiny := NewWithT(t), tinySource(t)
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	g.Expect((&builder{progress: &bytes.Buffer{}}).ensure(interrupted, tiny, []string{"demo"})).NotTo(Succeed())
	g.Expect(filepath.Join(tiny.dir, "demo")).NotTo(BeAnExistingFile())

	var progress [3]bytes.Buffer
	var errs [3]error
	var builds sync.WaitGroup
	for i := range progress {
		builds.Go(func() { errs[i] = (&builder{progress: &progress[i]}).ensure(t.Context(), tiny, []string{"demo"}) })
	}
	builds.Wait()
	g.Expect(errs).To(HaveEach(Succeed()))
	g.Expect(strings.Count(progress[0].String()+progress[1].String()+progress[2].String(), "built in")).To(Equal(1))
	g.Expect(exec.Command(filepath.Join(tiny.dir, "demo")).CombinedOutput()).To(BeEquivalentTo("built\n"))
}

func TestACompileErrorIsShown(t *testing.T) {
	g, tiny := NewWithT(t), tinySource(t)
	g.Expect(os.WriteFile(filepath.Join(tiny.checkout, "cmd/demo/broken.go"), []byte("package main\nvar _ = missing\n"), 0o600)).To(Succeed())
	g.Expect((&builder{progress: &bytes.Buffer{}}).ensure(t.Context(), tiny, []string{"demo"})).To(MatchError(ContainSubstring("undefined: missing")))
}

func TestDamageToTheCacheIsNoticed(t *testing.T) {
	later := time.Now().Add(time.Hour)
	for name, test := range map[string]struct {
		alter func(path string) error
		sound bool
	}{
		"untouched":        {func(string) error { return nil }, true},
		"restored by CI":   {func(path string) error { return os.Chtimes(path, later, later) }, true},
		"cut short":        {func(path string) error { return os.Truncate(path, 2) }, false},
		"deleted":          {os.Remove, false},
		"no longer usable": {func(path string) error { return os.Chmod(path, 0o400) }, false},
		"stamp damaged":    {func(path string) error { return os.WriteFile(stampPath(path), []byte("{"), 0o600) }, false},
		"overwritten": {func(path string) error {
			_ = os.WriteFile(path, []byte("PROGRAM"), 0o600)
			return os.Chtimes(path, later, later)
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			g, cached := NewWithT(t), &source{dir: t.TempDir()}
			path := filepath.Join(cached.dir, "etcd")
			g.Expect(store(path, []byte("program"))).To(Succeed())
			g.Expect(test.alter(path)).To(Succeed())
			trusted := len(cached.missing([]string{"etcd"})) == 0
			g.Expect(trusted).To(Equal(test.sound))
		})
	}
}

func TestAMemoIsOnlyForItsBuildAndInputs(t *testing.T) {
	g, program := NewWithT(t), Program{Path: "/bin/demo", cache: t.TempDir(), build: "1"}
	found := func(memo Memo) bool {
		_, found := memo.Load()
		return found
	}
	memo := program.Memo("seeds", "--flag")
	g.Expect(memo.Store([]byte("made"))).To(Succeed())
	g.Expect(found(program.Memo("seeds", "--flag"))).To(BeTrue())
	g.Expect(found(program.Memo("seeds"))).To(BeFalse())
	program.build = "2"
	g.Expect(found(program.Memo("seeds", "--flag"))).To(BeFalse())
	g.Expect(os.Truncate(memo.path, 2)).To(Succeed())
	g.Expect(found(memo)).To(BeFalse())
}

func TestAMemoStoredByManyAtOnceIsOneOfThemWhole(t *testing.T) {
	g, program := NewWithT(t), Program{cache: t.TempDir()}
	contents := [][]byte{bytes.Repeat([]byte("a"), 1<<18), []byte("b"), bytes.Repeat([]byte("c"), 1<<16)}
	for round := range 200 {
		memo := program.Memo("seeds", strconv.Itoa(round))
		errs := make([]error, len(contents))
		var stores sync.WaitGroup
		for i, content := range contents {
			stores.Go(func() { errs[i] = memo.Store(content) })
		}
		stores.Wait()
		g.Expect(errs).To(HaveEach(Succeed()))
		content, found := memo.Load()
		g.Expect(found).To(BeTrue(), "round %d", round)
		g.Expect(content).To(BeElementOf(contents))
	}
}

func TestBadReleasesAreRefusedBeforeAnyBuild(t *testing.T) {
	t.Setenv("FEDRIG_CACHE", t.TempDir())
	t.Setenv("PATH", t.TempDir())
	g := NewWithT(t)
	for _, request := range []Request{{Karmada: "1.9"}, {Karmada: "/no/such/folder"}, {Karmada: t.TempDir()}, {Kubernetes: "latest"}, {Kubernetes: t.TempDir()}} {
		g.Expect(Resolve(t.Context(), request)).Error().To(Satisfy(fault.IsBadInput), "%+v", request)
	}
	g.Expect(Resolve(t.Context(), Request{Karmada: "1.9.0"})).Error().To(MatchError(ContainSubstring("Karmada v1.9.0 has to be built, which needs Go")))
}

func TestTheLocksPinTheReleasesThatTheyAreNamedFor(t *testing.T) {
	for lock, pins := range map[string][]string{
		defaultLock:      {karmadaModule + " " + DefaultKarmada, kubernetesModule + " " + DefaultKubernetes, etcdModule + " " + etcdVersion},
		"karmada-v1.9.0": {karmadaModule + " v1.9.0"},
	} {
		for _, pin := range pins {
			NewWithT(t).Expect(locks.ReadFile("locks/" + lock + ".mod")).To(ContainSubstring(pin + " "))
		}
	}
}

func TestAToolModuleCarriesReplacementsOver(t *testing.T) {
	g := NewWithT(t)
	text, err := toolModule([]byte(`module k8s.io/kubernetes
go 1.24.0
replace (
	k8s.io/api => ./staging/src/k8s.io/api
	example.com/a => example.com/fork v1.2.3
	example.com/local => ../local
)`), kubernetesModule, "v1.34.2")
	g.Expect(err).NotTo(HaveOccurred())
	tool, err := modfile.Parse("go.mod", text, nil)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(tool.Require).To(ConsistOf(HaveField("Mod.String()", "k8s.io/kubernetes@v1.34.2")))
	g.Expect(tool.Replace).To(ConsistOf(HaveField("New.String()", "k8s.io/api@v0.34.2"), HaveField("New.String()", "example.com/fork@v1.2.3")))
}

func TestFlagsAndGatesAreReadFromHelp(t *testing.T) {
	g, program := NewWithT(t), Program{Help: `
      --metrics-bind-address string   Unlike --bind-address, it takes a port.
      --feature-gates mapStringBool   Options are:
                                      StatefulFailover=true|false (ALPHA - default=false)
                                      kube:WatchList=true|false (BETA - default=true)
  -v, --v Level`}
	g.Expect([]bool{program.HasFlag("metrics-bind-address"), program.HasFlag("v"), program.HasGate("StatefulFailover"), program.HasGate("WatchList")}).To(HaveEach(true))
	g.Expect([]bool{program.HasFlag("bind-address"), program.HasFlag("metrics"), program.HasGate("Failover")}).To(HaveEach(false))
}
