package cli

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/reports"
)

// scriptedServer answers as much of the API as a watch of Services asks, and sends the events it is given.
func scriptedServer(t *testing.T, events <-chan string) string {
	resource := func(name, kind string) string {
		return fmt.Sprintf(`{"name":%q,"kind":%q,"namespaced":true,"verbs":["list","watch"]}`, name, kind)
	}
	answers := map[string]string{
		"/version":         `{}`,
		"/readyz":          `ok`,
		"/api":             `{"versions":["v1"]}`,
		"/apis":            `{"groups":[]}`,
		"/api/v1":          `{"groupVersion":"v1","resources":[` + resource("services", "Service") + "," + resource("secrets", "Secret") + `]}`,
		"/api/v1/services": `{"metadata":{"resourceVersion":"1"},"items":[` + scriptedService("first", 1) + `]}`,
		"/apis/cluster.karmada.io/v1alpha1/clusters": `{"items":[{"metadata":{"name":"member1"}},{"metadata":{"name":"member2"}}]}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || answers[r.URL.Path] == "" {
			t.Errorf("unexpected request: %s %s", r.Method, r.URL)
		}
		w.Header().Set("Content-Type", "application/json")
		if !r.URL.Query().Has("watch") {
			_, _ = fmt.Fprint(w, answers[r.URL.Path])
			return
		}
		for {
			w.(http.Flusher).Flush()
			select {
			case event := <-events:
				_, _ = fmt.Fprintln(w, event)
			case <-r.Context().Done():
				return
			}
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func scriptedService(uid string, version int) string {
	return fmt.Sprintf(`{"kind":"Service","metadata":{"namespace":"shop","name":"web","uid":%q,"resourceVersion":"%d"}}`, uid, version)
}

// scriptedFederation returns a kubeconfig with the control plane, member1 and a context that must not be dialled.
func scriptedFederation(t *testing.T, member1 <-chan string) string {
	unrelated := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("an unrelated context was dialled: %s", r.URL)
	}))
	t.Cleanup(unrelated.Close)
	file := filepath.Join(t.TempDir(), "config")
	NewWithT(t).Expect(os.WriteFile(file, fmt.Appendf(nil, `
current-context: production
clusters: [{name: a, cluster: {server: %q}}, {name: b, cluster: {server: %q}}, {name: c, cluster: {server: %q}}]
contexts:
  - {name: karmada, context: {cluster: a}}
  - {name: karmada-apiserver, context: {cluster: a}}
  - {name: member1, context: {cluster: b}}
  - {name: production, context: {cluster: c}}
`, scriptedServer(t, nil), scriptedServer(t, member1), unrelated.URL), 0o600)).To(Succeed())
	return file
}

func TestWatchTellsWhatHappensAndExitsByIt(t *testing.T) {
	const expiry = `{"type":"ERROR","object":{"kind":"Status","code":410}}`
	recreate := []string{`{"type":"DELETED","object":` + scriptedService("first", 2) + `}`, `{"type":"ADDED","object":` + scriptedService("second", 3) + `}`}
	for name, test := range map[string]struct {
		events []string
		told   string
		status judge.Status
		exit   int
	}{
		"nothing":           {nil, "", judge.Passed, 0},
		"a recreate":        {recreate, `recreate \(error\): Service shop/web in member1`, judge.Failed, exitFailed},
		"a gap":             {[]string{expiry}, "gap: changes to Service in member1", judge.Errored, exitHarness},
		"a recreate, a gap": {append(recreate, expiry), "gap: changes to Service in member1", judge.Errored, exitHarness},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g, events, out := NewWithT(t), make(chan string, 3), t.TempDir()
			g.SetDefaultEventuallyTimeout(time.Minute)
			args := []string{"watch", "--kubeconfig", scriptedFederation(t, events), "--out", out}
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			stdout, stderr, exit := gbytes.NewBuffer(), gbytes.NewBuffer(), make(chan int, 1)
			go func() { exit <- Main(ctx, args, stdout, stderr) }()
			g.Eventually(stderr).Should(gbytes.Say(`Watching karmada, member1 until interrupted\.\n.*not watched: member2`))
			for _, event := range test.events {
				events <- event
			}
			g.Eventually(stdout).Should(gbytes.Say(test.told))
			interrupt()
			g.Eventually(exit).Should(Receive(Equal(test.exit)))
			g.Expect(reports.Read(out)).To(HaveField("Scenarios", ConsistOf(HaveField("Status", test.status))))
		})
	}
}

func TestWatchFlags(t *testing.T) {
	kubeconfig := scriptedFederation(t, nil)
	for _, test := range []struct {
		args []string
		exit int
		says string
	}{
		{[]string{"--context", "renamed=member1", "--context", "karmada-apiserver"}, 0, "Watching karmada, renamed for"},
		{[]string{"-n", "shop"}, 0, "1 objects judged"},
		{[]string{"-n", "other"}, 0, "Nothing was judged"},
		{[]string{"-n", "No/Name"}, exitBadInput, "not the name of a namespace"},
		{[]string{"--context", "absent"}, exitBadInput, "no context absent"},
		{[]string{"--context", "a=member1", "--context", "b=member1"}, exitBadInput, "named before"},
		{[]string{"--kinds", "Servce"}, exitBadInput, "--kinds Servce"},
		{[]string{"--kinds", "karmada/Secret"}, exitBadInput, "never reads Secrets"},
		{[]string{"--for", "0s"}, exitBadInput, "--for must be"},
		{[]string{"--kubeconfig", ""}, exitBadInput, "needs --kubeconfig"},
	} {
		g, output := NewWithT(t), gbytes.NewBuffer()
		exit := Main(t.Context(), append([]string{"watch", "--kubeconfig", kubeconfig, "--for", "1ms"}, test.args...), output, output)
		g.Expect(string(output.Contents())).To(ContainSubstring(test.says), "%v", test.args)
		g.Expect(exit).To(Equal(test.exit), "%v", test.args)
	}
}

func TestWatchWithoutAControlPlaneTakesTheCurrentContext(t *testing.T) {
	g, file, output := NewWithT(t), filepath.Join(t.TempDir(), "config"), gbytes.NewBuffer()
	g.Expect(os.WriteFile(file, fmt.Appendf(nil, `
current-context: plain
clusters: [{name: a, cluster: {server: %q}}]
contexts: [{name: plain, context: {cluster: a}}, {name: other, context: {cluster: a}}]
`, scriptedServer(t, nil)), 0o600)).To(Succeed())
	g.Expect(Main(t.Context(), []string{"watch", "--kubeconfig", file, "--for", "1ms"}, output, output)).To(BeZero())
	g.Expect(output).To(gbytes.Say("Watching plain for"))
}
