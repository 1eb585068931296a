package e2e_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
)

const waitingScenario = `
apiVersion: fedrig/v1
kind: Scenario
metadata: {name: waiting}
spec:
  federation: {members: [{name: member1}]}
  steps:
    - apply:
        cluster: member1
        resource: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}
    - {name: the long wait, sleep: 10m}
`

// restartingScenario stops the webhook, and starts it again, each when a file appears in a folder.
const restartingScenario = `
apiVersion: fedrig/v1
kind: Scenario
metadata: {name: restarting}
spec:
  federation: {members: [{name: member1}]}
  steps:
    - {name: the long wait, script: 'until [ -e "%[1]s/stop" ]; do sleep 0.1; done'}
    - stop: karmada-webhook
    - script: 'until [ -e "%[1]s/start" ]; do sleep 0.1; done'
    - start: karmada-webhook
`

const fillingScenario = `
apiVersion: fedrig/v1
kind: Scenario
metadata: {name: filling}
spec:
  federation: {members: [{name: member1}]}
  steps:
    - script: 'head -c 400000000 /dev/zero >"$TMPDIR/ballast" 2>/dev/null || true'
    - sleep: 20s
`

// waiting is a run that is in its step "the long wait".
type waiting struct {
	*gexec.Session
	// temp is its own TMPDIR, so every process that names it is that run's.
	temp, out string
}

func startWaiting(ctx context.Context) waiting {
	GinkgoHelper()
	return startUntilItWaits(ctx, waitingScenario)
}

func startUntilItWaits(ctx context.Context, scenario string) waiting {
	GinkgoHelper()
	w := waiting{temp: GinkgoT().TempDir(), out: GinkgoT().TempDir()}
	cmd := exec.Command(program, "run", "--trust", writeFile("waiting.yaml", scenario), "--out", w.out)
	cmd.Env = append(os.Environ(), "TMPDIR="+w.temp)
	w.Session = launch(cmd)
	Eventually(ctx, w.Err).WithTimeout(30 * time.Minute).Should(gbytes.Say("the long wait"))
	return w
}

// children returns the command lines of the run's processes, by ID.
func (w waiting) children() map[int]string {
	found := map[int]string{}
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		if line, _ := os.ReadFile(path); strings.Contains(string(line), w.temp) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			found[pid] = string(line)
		}
	}
	return found
}

// flag returns the value of the flag with which pattern ends, in some process of the run.
func (w waiting) flag(pattern string) string {
	GinkgoHelper()
	lines := strings.Join(slices.Collect(maps.Values(w.children())), "\n")
	found := regexp.MustCompile(pattern + `=([^\x00]+)`).FindStringSubmatch(lines)
	Expect(found).To(HaveLen(2), lines)
	return found[1]
}

// kill ends the run's process of a program, in the given cluster.
func (w waiting) kill(cluster, program string) {
	GinkgoHelper()
	for pid, line := range w.children() {
		if executable, args, _ := strings.Cut(line, "\x00"); filepath.Base(executable) == program && strings.Contains(args, "/"+cluster) {
			Expect(syscall.Kill(pid, syscall.SIGKILL)).To(Succeed())
			return
		}
	}
	Fail("no " + program + " is running")
}

// listeners returns the local addresses on which the run and its processes listen, as the kernel writes them.
func (w waiting) listeners() (addresses []string) {
	sockets := map[string]bool{}
	pids := w.children()
	pids[w.Command.Process.Pid] = "fedrig"
	for pid := range pids {
		descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
		for _, descriptor := range descriptors {
			target, _ := os.Readlink(descriptor)
			sockets[target] = true
		}
	}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		content, _ := os.ReadFile(table)
		for line := range strings.Lines(string(content)) {
			const listening = "0A"
			if fields := strings.Fields(line); fields[3] == listening && sockets["socket:["+fields[9]+"]"] {
				addresses = append(addresses, fields[1])
			}
		}
	}
	return addresses
}

func (w waiting) expectEnd(ctx context.Context, exitStatus int, status judge.Status, message string) outcome {
	GinkgoHelper()
	Eventually(ctx, w.Session).WithTimeout(time.Minute).Should(gexec.Exit(exitStatus))
	run := outcomeOf(w.Session, w.out)
	Expect(run.Status).To(Equal(status))
	Expect(run.stdout).To(MatchRegexp(message))
	Eventually(ctx, w.children).WithTimeout(10 * time.Second).Should(BeEmpty())
	Expect(os.ReadDir(w.temp)).To(BeEmpty())
	return run
}

var _ = Describe("a run", Label("robustness"), func() {
	It("is private while it runs, and writes its reports after SIGTERM", func(ctx context.Context) {
		w := startWaiting(ctx)
		Expect(w.listeners()).To(And(HaveEach(HavePrefix("0100007F:")), WithTransform(func(all []string) int { return len(all) }, BeNumerically(">", 10))))

		var kubeconfig string
		Expect(filepath.WalkDir(w.temp, func(path string, entry fs.DirEntry, _ error) error {
			if entry.Name() == "admin.kubeconfig" {
				kubeconfig = path
			}
			if strings.HasSuffix(path, "kubeconfig") || strings.HasSuffix(path, ".key") || filepath.Dir(path) == w.temp {
				info, err := entry.Info()
				Expect(err).NotTo(HaveOccurred())
				Expect(info.Mode().Perm()&0o077).To(BeZero(), path)
			}
			return nil
		})).To(Succeed())
		expectStrangersRefused(w, kubeconfig)

		w.Terminate()
		w.expectEnd(ctx, 3, judge.Errored, "interrupted")
	})

	It("leaves no child after SIGKILL, a recording that can be judged, and a folder that the next run clears", func(ctx context.Context) {
		w := startWaiting(ctx)
		Expect(w.children()).NotTo(BeEmpty())
		w.Kill()
		Eventually(ctx, w.children).WithTimeout(10 * time.Second).Should(BeEmpty())
		Expect(runOne(ctx, "check", filepath.Join(w.out, "waiting", recording.FileName)).ObjectsJudged).To(BeNumerically(">", 0))

		left, err := filepath.Glob(filepath.Join(w.temp, "*"))
		Expect(left, err).To(HaveLen(1))
		next := exec.Command(program, "up", "--members", "1")
		next.Env = append(os.Environ(), "TMPDIR="+w.temp)
		launch(next)
		Eventually(ctx, left[0]).WithTimeout(time.Minute).ShouldNot(BeADirectory())
	})

	It("fails by the rule crash when a component of Karmada dies", func(ctx context.Context) {
		w := startWaiting(ctx)
		w.kill("karmada", "karmada-scheduler")
		run := w.expectEnd(ctx, 1, judge.Failed, "karmada-scheduler exited with status 137")
		Expect(run.Findings).To(ContainElement(HaveField("Rule", judge.Crash)))
	})

	DescribeTable("exits 3 with the cause", func(ctx context.Context, cluster, program string) {
		w := startWaiting(ctx)
		w.kill(cluster, program)
		w.expectEnd(ctx, 3, judge.Errored, program+" exited with status 137")
	},
		Entry("when etcd dies", "etcd", "etcd"),
		Entry("when a member's API server dies", Label("slow"), "member1", "kube-apiserver"),
	)

	It("exits 3 when somebody has taken a component's port", Label("slow"), func(ctx context.Context) {
		signals := GinkgoT().TempDir()
		w := startUntilItWaits(ctx, fmt.Sprintf(restartingScenario, signals))
		port := w.flag(`/karmada-webhook\x00.*--secure-port`)
		Expect(os.WriteFile(filepath.Join(signals, "stop"), nil, 0o600)).To(Succeed())
		Eventually(ctx, func() error {
			squatter, err := net.Listen("tcp", "127.0.0.1:"+port)
			if err == nil {
				DeferCleanup(squatter.Close)
			}
			return err
		}).WithTimeout(time.Minute).Should(Succeed())
		Expect(os.WriteFile(filepath.Join(signals, "start"), nil, 0o600)).To(Succeed())
		w.expectEnd(ctx, 3, judge.Errored, port+": bind: address already in use")
	})

	DescribeTable("exits 3 when its temporary folder is full", Label("slow"), func(ctx context.Context, size string) {
		if err := exec.Command("unshare", "--map-root-user", "--mount", "true").Run(); err != nil {
			Skip("a small file system needs a user namespace: " + err.Error())
		}
		temp, out := GinkgoT().TempDir(), GinkgoT().TempDir()
		cmd := exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs -o size=$0 tmpfs "$TMPDIR" && exec "$@"`,
			size, program, "run", "--trust", writeFile("filling.yaml", fillingScenario), "--out", out)
		cmd.Env = append(os.Environ(), "TMPDIR="+temp)
		run := outcomeOf(awaitExit(ctx, launch(cmd)), out)
		Expect(run.exitStatus).To(Equal(3), run.stdout)
		Expect(run.Message).To(ContainSubstring("no space left on device"))
	},
		Entry("from the start", "20m"),
		Entry("in the middle of a scenario", "400m"),
	)

	It("exits 3 when the recording cannot be written", Label("slow"), func(ctx context.Context) {
		// A limit on file size stands in for a full disk; the components have none.
		w := startWaiting(ctx)
		runIn(ctx, "", nil, "prlimit", "--pid", strconv.Itoa(w.Command.Process.Pid), "--fsize=1")
		w.Terminate()
		Eventually(ctx, w.Session).WithTimeout(time.Minute).Should(gexec.Exit(3))
		Expect(w.Out).To(gbytes.Say("writing the recording: .*file too large"))
	})
})

// expectStrangersRefused asks each API server, and etcd, for objects without any credentials.
func expectStrangersRefused(w waiting, kubeconfig string) {
	GinkgoHelper()
	// A stranger need not trust the server.
	stranger := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	config, err := clientcmd.LoadFromFile(kubeconfig)
	Expect(err).NotTo(HaveOccurred())
	Expect(config.Clusters).To(HaveLen(2))
	ask := func(method, url, body string) (int, error) {
		request, err := http.NewRequest(method, url, strings.NewReader(body))
		Expect(err).NotTo(HaveOccurred())
		request.Header.Set("Content-Type", "application/json")
		response, err := stranger.Do(request)
		if err != nil {
			return 0, err
		}
		return response.StatusCode, response.Body.Close()
	}
	for _, cluster := range config.Clusters {
		Expect(ask(http.MethodGet, cluster.Server+"/api/v1/secrets", "")).To(Equal(http.StatusForbidden))
		Expect(ask(http.MethodPost, cluster.Server+"/api/v1/namespaces", "{}")).To(Equal(http.StatusForbidden))
	}
	Expect(ask(http.MethodPost, w.flag("--listen-client-http-urls")+"/v3/kv/range", `{"key":"Lw=="}`)).Error().To(HaveOccurred())
	// Its other door is a socket, which only the private folder guards.
	Expect(w.flag("--listen-client-urls")).To(HavePrefix("unix://"))
	Expect(filepath.Glob(filepath.Join(filepath.Dir(kubeconfig), "etcd.sock*"))).To(HaveLen(1))
}
