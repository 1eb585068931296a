package e2e_test

import (
	"context"
	"path/filepath"
	"runtime"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/reports"
)

var _ = Describe("an installed fedrig", Label("install", "slow"), func() {
	// With a warm cache it must do without Go, the network and the checkout.
	expectToRunAlone := func(ctx context.Context, installed string) {
		GinkgoHelper()
		empty := GinkgoT().TempDir()
		runIn(ctx, empty, []string{"PATH=/usr/bin:/bin", "GOROOT=/nonexistent", "GOPROXY=off"}, installed, "run", "mcs-bidirectional", "--out", "results")
		for _, report := range []string{"result.json", "junit.xml", "report.html", "summary.md"} {
			Expect(filepath.Join(empty, "results", report)).To(BeARegularFile())
		}
	}

	It("runs after go install from a git URL", func(ctx context.Context) {
		root, err := filepath.Abs("..")
		Expect(err).NotTo(HaveOccurred())
		bin := GinkgoT().TempDir()
		commit := strings.TrimSpace(string(runIn(ctx, root, nil, "git", "rev-parse", "HEAD").Out.Contents()))
		runIn(ctx, bin, []string{
			"GOBIN=" + bin, "GOPRIVATE=github.com/fedrig", "GIT_ALLOW_PROTOCOL=file",
			"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + root + ".insteadOf", "GIT_CONFIG_VALUE_0=https://github.com/fedrig/fedrig",
		}, "go", "install", "github.com/fedrig/fedrig/cmd/fedrig@"+commit)
		expectToRunAlone(ctx, filepath.Join(bin, "fedrig"))
	})

	It("runs from the release archive", func(ctx context.Context) {
		dist := GinkgoT().TempDir()
		archive := runIn(ctx, "..", []string{"DIST=" + dist, "PLATFORMS=" + runtime.GOOS + "/" + runtime.GOARCH}, "hack/dist.sh")
		runIn(ctx, dist, nil, "tar", "--strip-components=1", "-xzf", strings.TrimSpace(string(archive.Out.Contents())))
		expectToRunAlone(ctx, filepath.Join(dist, "fedrig"))
	})
})

var _ = It("gives the same verdicts in two shards, merged, as in one run", Label("shards", "slow"), func(ctx context.Context) {
	dir := GinkgoT().TempDir()
	run := []string{"run", "taint-removed-with-label", "quota-deleted", "override-ignores-cluster-label-change", "--out"}
	// All three at once, which also shows that runs sharing a cache keep out of each other's way.
	whole := startFedrig(append(run, filepath.Join(dir, "whole"))...)
	first := startFedrig(append(run, filepath.Join(dir, "0"), "--shard", "0/2")...)
	second := startFedrig(append(run, filepath.Join(dir, "1"), "--shard", "1/2")...)
	Expect([]int{awaitExit(ctx, whole).ExitCode(), awaitExit(ctx, first).ExitCode(), awaitExit(ctx, second).ExitCode()}).To(HaveEach(0))
	Expect(fedrig(ctx, "report", filepath.Join(dir, "0"), filepath.Join(dir, "1"), "--out", filepath.Join(dir, "merged")).ExitCode()).To(Equal(0))

	verdicts := func(name string) map[string]judge.Status {
		result, err := reports.Read(filepath.Join(dir, name))
		Expect(err).NotTo(HaveOccurred())
		Expect(result.Scenarios).To(HaveLen(3))
		statuses := map[string]judge.Status{}
		for _, entry := range result.Scenarios {
			statuses[entry.Name] = entry.Status
		}
		return statuses
	}
	Expect(verdicts("merged")).To(Equal(verdicts("whole")))
})
