package binaries

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/leash"
)

const (
	karmadaModule    = "github.com/karmada-io/karmada"
	kubernetesModule = "k8s.io/kubernetes"
	etcdModule       = "go.etcd.io/etcd/server/v3"
	etcdVersion      = "v3.6.7"
	defaultLock      = "default"
)

// The locks are not named go.mod, which would cut their folder out of this module.
//
//go:embed locks
var locks embed.FS

// source is where one project's programs come from. With neither lock nor checkout, the build
// makes a module of its own for the version; with prebuilt, there is no build.
type source struct {
	title, module, version string
	// dir holds the programs.
	dir      string
	lock     string
	checkout string
	prebuilt bool
	// query is the module version, where version is only a label.
	query string
}

func moduleSource(cache, title, module, version, lock string) *source {
	recipe := []string{strings.Join(buildFlags, " ")}
	for _, extension := range []string{".mod", ".sum"} {
		if content, err := locks.ReadFile("locks/" + lock + extension); err == nil {
			recipe = append(recipe, string(content))
		}
	}
	if len(recipe) == 1 {
		lock = ""
	}
	folder := strings.ToLower(title) + "-" + version + "-" + digest(recipe...)
	return &source{title: title, module: module, version: version, query: version, lock: lock, dir: filepath.Join(cache, "programs", folder)}
}

// etcdSource prefers an etcd that stands beside the user's own Kubernetes programs.
func etcdSource(cache string, kubernetes *source) *source {
	if _, err := os.Stat(filepath.Join(kubernetes.dir, Etcd)); kubernetes.prebuilt && err == nil {
		return kubernetes
	}
	return moduleSource(cache, "etcd", etcdModule, etcdVersion, defaultLock)
}

func kubernetesSource(ctx context.Context, cache, given string) (*source, error) {
	if version, ok := asVersion(cmp.Or(given, DefaultKubernetes)); ok {
		lock := "kubernetes-" + version
		if version == DefaultKubernetes {
			lock = defaultLock
		}
		return moduleSource(cache, "Kubernetes", kubernetesModule, version, lock), nil
	}
	dir, err := filepath.Abs(given)
	if err != nil {
		return nil, err
	}
	for _, name := range kubernetesPrograms {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			return nil, fault.BadInput("--kubernetes %s is neither a version such as %s nor a folder that holds %s", given, DefaultKubernetes, name)
		}
	}
	output, err := leash.Command(ctx, filepath.Join(dir, KubeAPIServer), "--version").CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%s --version: %w\n%s", filepath.Join(dir, KubeAPIServer), err, output)
	}
	version := strings.TrimPrefix(strings.TrimSpace(string(output)), "Kubernetes ")
	if strings.HasPrefix(version, "v0.0.0") {
		version = "unknown"
	}
	return &source{title: "Kubernetes", version: version, dir: dir, prebuilt: true}, nil
}

var (
	branchOrCommit = regexp.MustCompile(`^(master|release-\d+\.\d+|[0-9a-f]{7,40})$`)
	// branchHeads keeps a branch at one commit for all scenarios of a run.
	branchHeads sync.Map
)

func karmadaSource(ctx context.Context, cache, given string) (*source, error) {
	if version, ok := asVersion(cmp.Or(given, DefaultKarmada)); ok {
		lock := "karmada-" + version
		if version == DefaultKarmada {
			lock = defaultLock
		}
		return moduleSource(cache, "Karmada", karmadaModule, version, lock), nil
	}
	if info, err := os.Stat(given); err == nil && info.IsDir() {
		return checkoutSource(ctx, cache, given)
	}
	if !branchOrCommit.MatchString(given) {
		return nil, fault.BadInput("--karmada %s is not a version such as %s, a branch, a commit or a source folder", given, DefaultKarmada)
	}
	head, ok := branchHeads.Load(given)
	if !ok {
		module, err := download(ctx, os.TempDir(), karmadaModule+"@"+given)
		if err != nil {
			return nil, err
		}
		head, _ = branchHeads.LoadOrStore(given, module.Version)
	}
	branch := moduleSource(cache, "Karmada", karmadaModule, head.(string), "")
	if given == "master" {
		// Its pseudo-version follows whatever tag came last; a label that is no version counts as the newest.
		branch.version = "master-" + branch.query[strings.LastIndex(branch.query, "-")+1:]
	}
	return branch, nil
}

func checkoutSource(ctx context.Context, cache, given string) (*source, error) {
	dir, err := filepath.Abs(given)
	if err != nil {
		return nil, err
	}
	goMod, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil || modfile.ModulePath(goMod) != karmadaModule {
		return nil, fault.BadInput("--karmada %s is not Karmada's source: it has no go.mod for %s", given, karmadaModule)
	}
	version := "unknown"
	if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
		described, err := leash.Command(ctx, "git", "-C", dir, "describe", "--tags", "--match", "v[0-9]*").Output()
		if err == nil {
			version = strings.TrimSpace(string(described))
		}
	}
	return &source{title: "Karmada", module: karmadaModule, version: version, checkout: dir,
		dir: filepath.Join(cache, "programs", "karmada-source-"+digest(dir))}, nil
}

// asVersion accepts a full version, with or without its v.
func asVersion(given string) (string, bool) {
	version := "v" + strings.TrimPrefix(given, "v")
	return version, semver.Canonical(version) == version
}

// packageOf returns the import path of a program's main package.
func (s *source) packageOf(program string) string {
	if s.module == etcdModule {
		return etcdModule
	}
	return s.module + "/cmd/" + strings.TrimPrefix(program, "karmada-")
}

// linkerFlags stamps the version, as the project's own build does: API servers refuse to start without.
func (s *source) linkerFlags() string {
	flags := "-s -w"
	switch {
	case s.module == kubernetesModule:
		major, minor, _ := strings.Cut(strings.TrimPrefix(semver.MajorMinor(s.version), "v"), ".")
		const version = " -X k8s.io/component-base/version."
		flags += version + "gitVersion=" + s.version + version + "gitMajor=" + major + version + "gitMinor=" + minor
	case s.module == karmadaModule && s.checkout == "":
		flags += " -X " + karmadaModule + "/pkg/version.gitVersion=" + s.query
	}
	return flags
}
