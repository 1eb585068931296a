package doctor

import (
	"errors"
	"strings"
	"testing"
)

func TestEachLackComesWithItsRemedy(t *testing.T) {
	fake, kind := Needs{Members: 2}, Needs{Members: 2, Kind: true}
	broken := errors.New("broken")
	for name, test := range map[string]struct {
		needs  Needs
		spoil  func(*Facts)
		status Status
		remedy string
	}{
		"nothing":                {kind, func(*Facts) {}, OK, ""},
		"no go":                  {fake, func(f *Facts) { f.GoErr, f.Built = broken, false }, Failure, "Install go1.26"},
		"no go, but a cache":     {fake, func(f *Facts) { f.GoErr = broken }, Warning, "Install go1.26"},
		"an old go":              {fake, func(f *Facts) { f.GoVersion, f.GoToolchain, f.Built = "go1.24.1", "local", false }, Failure, "Install go1.26"},
		"an old go that fetches": {fake, func(f *Facts) { f.GoVersion = "go1.24.1" }, OK, ""},
		"an empty cache":         {fake, func(f *Facts) { f.Built = false }, Warning, "fedrig prepare"},
		"a read-only cache":      {fake, func(f *Facts) { f.CacheErr = broken }, Warning, "FEDRIG_CACHE"},
		"the same for kind":      {kind, func(f *Facts) { f.CacheErr = broken }, Failure, "FEDRIG_CACHE"},
		"no room to build":       {fake, func(f *Facts) { f.CacheFree, f.Built = gib, false }, Failure, "FEDRIG_CACHE"},
		"no room to run":         {fake, func(f *Facts) { f.TempFree = gib / 2 }, Failure, "TMPDIR"},
		"too many members":       {Needs{Members: 100}, func(*Facts) {}, Failure, "fewer members"},
		"few files":              {fake, func(f *Facts) { f.OpenFiles = 256 }, Failure, "ulimit -n"},
		"stock inotify":          {fake, func(f *Facts) { f.InotifyInstances = 128 }, OK, ""},
		"stock inotify for kind": {kind, func(f *Facts) { f.InotifyInstances = 128 }, Failure, "max_user_instances=512"},
		"no engine":              {kind, func(f *Facts) { f.EngineErr = broken }, Failure, "docker or podman"},
	} {
		facts := Facts{
			GoVersion: "go1.26.2", GoToolchain: "auto", Built: true, CacheFree: 50 * gib, TempFree: 50 * gib,
			Memory: 8 * gib, OpenFiles: 1 << 20, InotifyInstances: 1024, InotifyWatches: 1 << 20,
		}
		test.spoil(&facts)
		worst := Check{Status: OK}
		for _, check := range Examine(facts, test.needs) {
			if (check.Status == OK) != (check.Remedy == "") {
				t.Errorf("%s: %+v", name, check)
			}
			if check.Status != OK && worst.Status != Failure {
				worst = check
			}
		}
		if worst.Status != test.status || !strings.Contains(worst.Remedy, test.remedy) {
			t.Errorf("%s: got %+v, want %s with %q", name, worst, test.status, test.remedy)
		}
	}
}
