// Package doctor says whether this machine can run a federation, and what to do if not.
package doctor

import (
	"fmt"
	"go/version"
	"strings"

	"github.com/fedrig/fedrig/internal/engine"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/machine"
)

// Status is the outcome of a check.
type Status string

// A Warning is a lack that the run in question will not notice.
const (
	OK      Status = "ok"
	Warning Status = "warn"
	Failure Status = "FAIL"
)

// Check is one thing that was looked at. Remedy is empty if it is OK.
type Check struct {
	Name          string
	Status        Status
	Found, Remedy string
}

// Needs describes the federation to check for.
type Needs struct {
	Members int
	Kind    bool
}

const (
	gib = 1 << 30

	// buildGo builds the default releases; from switchingGo on, go fetches it by itself.
	buildGo     = "go1.26.0"
	switchingGo = "go1.21.0"

	buildSpace = 10 * gib
	runSpace   = 1 * gib
	// kindMemory is what is asked for a kind member of four nodes.
	kindMemory = 1536 * machine.MiB
)

// Examine holds the facts against the needs.
func Examine(facts Facts, needs Needs) []Check {
	checks := []Check{checkGo(facts), checkCache(facts, needs)}
	if !facts.Built {
		checks = append(checks, checkSpace("disk for the build", facts.CacheDir, facts.CacheFree, buildSpace, "FEDRIG_CACHE"))
	}
	checks = append(checks, checkTemp(facts), checkMemory(facts, needs))

	clusters := int64(needs.Members + 1)
	files := max(1024, 256*clusters)
	checks = append(checks, checkLimit("open files", facts.OpenFiles, files, fmt.Sprintf("Raise the hard limit: ulimit -n %d, as root or in /etc/security/limits.conf.", files)))
	instances, watches := 4+6*clusters, 64*clusters
	if needs.Kind {
		instances, watches = 512, 524288
	}
	if facts.InotifyInstances > 0 {
		checks = append(checks,
			checkLimit("inotify instances", facts.InotifyInstances, instances, fmt.Sprint("Run: sudo sysctl fs.inotify.max_user_instances=", max(instances, 512))),
			checkLimit("inotify watches", facts.InotifyWatches, watches, "Run: sudo sysctl fs.inotify.max_user_watches=524288"))
	}
	if needs.Kind {
		checks = append(checks, checkEngine(facts))
	}
	return checks
}

func checkGo(facts Facts) Check {
	check := Check{Name: "go", Status: OK, Found: facts.GoVersion}
	switches := version.Compare(facts.GoVersion, switchingGo) >= 0 && strings.HasSuffix(facts.GoToolchain, "auto")
	switch {
	case facts.GoErr != nil:
		check.Found = facts.GoErr.Error()
	case !version.IsValid(facts.GoVersion), version.Compare(facts.GoVersion, buildGo) >= 0:
		return check
	case switches:
		check.Found += ", which will fetch " + buildGo
		return check
	default:
		check.Found += " is too old"
	}
	check.Status, check.Remedy = Failure, "Install "+buildGo+" or later, and put it on PATH."
	if facts.Built {
		check.Status, check.Found = Warning, check.Found+"; only a release that the cache lacks needs it"
	}
	return check
}

func checkCache(facts Facts, needs Needs) Check {
	check := Check{Name: "cache", Status: OK, Found: facts.CacheDir + " holds built programs"}
	switch {
	case facts.CacheErr != nil:
		check.Status, check.Found, check.Remedy = Failure, facts.CacheErr.Error(), "Set FEDRIG_CACHE to a folder that you can write to."
		if facts.Built && !needs.Kind {
			check.Status = Warning
		}
	case !facts.Built:
		check.Status, check.Found = Warning, facts.CacheDir+" lacks the programs"
		check.Remedy = "Run fedrig prepare, or the first run will build them, which takes many minutes."
	}
	return check
}

func checkTemp(facts Facts) Check {
	if facts.TempErr != nil {
		return Check{Name: "disk for runs", Status: Failure, Found: facts.TempErr.Error(), Remedy: "Set TMPDIR to a folder that you can write to."}
	}
	return checkSpace("disk for runs", facts.TempDir, facts.TempFree, runSpace, "TMPDIR")
}

func checkSpace(name, dir string, free, need int64, variable string) Check {
	check := Check{Name: name, Status: OK, Found: fmt.Sprintf("%s free in %s, %s wanted", size(free), dir, size(need))}
	if free < need {
		check.Status, check.Remedy = Failure, "Free some space there, or set "+variable+" to a folder on a larger disk."
	}
	return check
}

func checkMemory(facts Facts, needs Needs) Check {
	need := machine.Footprint(needs.Members)
	if needs.Kind {
		need = machine.Footprint(0) + int64(needs.Members)*kindMemory
	}
	check := Check{Name: "memory", Status: OK, Found: fmt.Sprintf("%s free, %s wanted for %d members", size(facts.Memory), size(need), needs.Members)}
	switch {
	case facts.Memory == 0:
		check.Status, check.Found, check.Remedy = Warning, "not known", "See to it that "+size(need)+" are free."
	case facts.Memory < need:
		check.Status, check.Remedy = Failure, "Close other programs, raise the container's memory limit, or use fewer members."
	}
	return check
}

func checkLimit(name string, limit, need int64, remedy string) Check {
	check := Check{Name: name, Status: OK, Found: fmt.Sprintf("limit %d, %d wanted", limit, need)}
	if limit < need {
		check.Status, check.Remedy = Failure, remedy
	}
	return check
}

func checkEngine(facts Facts) Check {
	check := Check{Name: "container engine", Status: OK, Found: facts.Engine + " answers"}
	if facts.EngineErr != nil {
		check.Status, check.Found, check.Remedy = Failure, facts.EngineErr.Error(), engine.Remedy
	}
	if fault.IsBadInput(facts.EngineErr) {
		check.Remedy = "Unset it, or set it to one of those."
	}
	return check
}

func size(bytes int64) string { return fmt.Sprintf("%.1f GiB", float64(bytes)/gib) }
