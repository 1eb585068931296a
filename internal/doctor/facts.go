package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/internal/engine"
	"github.com/fedrig/fedrig/internal/machine"
)

// Facts are what was found out about a machine. Sizes are in bytes.
type Facts struct {
	GoVersion, GoToolchain string
	GoErr                  error

	// CacheErr and TempErr say why the folder cannot be written to.
	CacheDir, TempDir   string
	CacheErr, TempErr   error
	CacheFree, TempFree int64
	// Built is set if the cache holds some release of each of etcd, Kubernetes and Karmada.
	Built bool

	Memory, OpenFiles int64
	// These are 0 where there is no inotify.
	InotifyInstances, InotifyWatches int64

	Engine    string
	EngineErr error
}

// Gather looks at this machine, and changes nothing. It asks for an engine only if one is needed.
func Gather(ctx context.Context, needs Needs) Facts {
	facts := Facts{
		TempDir: os.TempDir(), Memory: machine.Memory(),
		InotifyInstances: inotifyLimit("max_user_instances"), InotifyWatches: inotifyLimit("max_user_watches"),
	}
	facts.GoVersion, facts.GoToolchain, facts.GoErr = askGo(ctx)
	if facts.CacheDir, facts.CacheErr = fakeclusters.CacheDir(); facts.CacheErr == nil {
		facts.CacheFree, facts.CacheErr = room(nearestExisting(facts.CacheDir))
		facts.Built = holds(facts.CacheDir, "etcd") && holds(facts.CacheDir, "kube-apiserver") && holds(facts.CacheDir, "karmada-controller-manager")
	}
	facts.TempFree, facts.TempErr = room(facts.TempDir)
	// Go programs raise their own limit to the hard one.
	var files syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) == nil {
		facts.OpenFiles = int64(min(files.Max, math.MaxInt64))
	}
	if needs.Kind {
		facts.Engine, facts.EngineErr = engine.Find(ctx)
	}
	return facts
}

func askGo(ctx context.Context) (version, toolchain string, err error) {
	if _, err := exec.LookPath("go"); err != nil {
		return "", "", errors.New("not on PATH")
	}
	cmd := exec.CommandContext(ctx, "go", "env", "GOVERSION", "GOTOOLCHAIN")
	// Inside a module, go would answer for the toolchain that the module asks for.
	cmd.Dir = "/"
	output, err := cmd.Output()
	if err != nil {
		return "", "", fmt.Errorf("go env: %w", err)
	}
	version, toolchain, _ = strings.Cut(strings.TrimSpace(string(output)), "\n")
	version, _, _ = strings.Cut(version, " ")
	return version, toolchain, nil
}

func holds(cache, program string) bool {
	found, _ := fs.Glob(os.DirFS(cache), "programs/*/"+program)
	return len(found) > 0
}

func nearestExisting(dir string) string {
	for {
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
			return dir
		}
		dir = filepath.Dir(dir)
	}
}

// room returns the free space of a folder, and an error if it cannot be written to.
func room(dir string) (int64, error) {
	free, err := machine.Disk(dir)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", dir, err)
	}
	probe, err := os.MkdirTemp(dir, ".fedrig-doctor-")
	if err != nil {
		return free, fmt.Errorf("%s cannot be written to: %w", dir, errors.Unwrap(err))
	}
	return free, os.Remove(probe)
}

func inotifyLimit(name string) int64 {
	content, _ := os.ReadFile("/proc/sys/fs/inotify/" + name)
	limit, _ := strconv.ParseInt(strings.TrimSpace(string(content)), 10, 64)
	return limit
}
