package binaries

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// buildFlags are the same for every program, so that their packages are compiled once.
var buildFlags = []string{
	"-trimpath", "-buildvcs=false",
	// Debug information would be stripped anyway, and making it slows a cold build.
	"-gcflags=all=-dwarf=false",
	// As in Karmada's own build: without it, the scheduler panics when it calls an estimator.
	"-tags=kubernetes_protomessage_one_more_release",
}

// builtFromCheckout holds the programs that this process has already brought up to date.
var builtFromCheckout sync.Map

type builder struct {
	progress io.Writer
	warned   bool
}

func (b *builder) say(format string, args ...any) {
	_, _ = fmt.Fprintf(b.progress, format+"\n", args...)
}

// missing returns the files, programs or manifests, that have to be made.
func (s *source) missing(programs []string) []string {
	files := slices.Clone(programs)
	if s.module == karmadaModule {
		files = append(files, manifestsFile)
	}
	return slices.DeleteFunc(files, func(name string) bool {
		file := filepath.Join(s.dir, name)
		if _, current := builtFromCheckout.Load(file); s.checkout != "" && !current {
			return false
		}
		return s.prebuilt || sound(file)
	})
}

func (b *builder) ensure(ctx context.Context, s *source, programs []string) error {
	if len(s.missing(programs)) == 0 {
		return nil
	}
	if _, err := exec.LookPath("go"); err != nil {
		return fmt.Errorf("%s %s has to be built, which needs Go: install it from https://go.dev/dl, or set FEDRIG_CACHE to a filled cache", s.title, s.version)
	}
	if err := os.MkdirAll(s.dir, 0o755); err != nil {
		return fmt.Errorf("cannot write the cache; set FEDRIG_CACHE to a folder of yours: %w", err)
	}
	lock := flock.New(filepath.Join(s.dir, ".lock"))
	held, err := lock.TryLock()
	if err == nil && !held {
		b.say("Waiting for another build of %s %s.", s.title, s.version)
		_, err = lock.TryLockContext(ctx, 200*time.Millisecond)
	}
	if err != nil {
		return fmt.Errorf("locking %s: %w", s.dir, err)
	}
	defer func() { _ = lock.Unlock() }()

	missing := s.missing(programs)
	if len(missing) == 0 {
		return nil
	}
	if err := b.build(ctx, s, missing); err != nil {
		return fmt.Errorf("building %s %s: %w", s.title, s.version, err)
	}
	return nil
}

// build works in a scratch folder and moves each finished file into place, so that an interrupted
// build leaves only whole programs.
func (b *builder) build(ctx context.Context, s *source, files []string) error {
	started := time.Now()
	programs := slices.DeleteFunc(slices.Clone(files), func(name string) bool { return name == manifestsFile })
	if s.checkout != "" {
		b.say("Building what has changed in %s. The first time takes about 10 CPU-minutes.", s.checkout)
	} else {
		if !b.warned {
			b.say("Building programs into %s. This happens once and takes a while: up to 20 CPU-minutes.", filepath.Dir(s.dir))
			b.warned = true
		}
		b.say("%s %s: %s", s.title, s.version, strings.Join(files, ", "))
	}
	scratch := filepath.Join(s.dir, ".build")
	if err := os.RemoveAll(scratch); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	output := filepath.Join(scratch, "bin")
	if err := os.MkdirAll(output, 0o755); err != nil {
		return err
	}

	packages := make([]string, len(programs))
	for i, program := range programs {
		packages[i] = s.packageOf(program)
		if current := filepath.Join(s.dir, program); sound(current) {
			// Go skips the link when its output is up to date; without a copy it only takes longer.
			_ = os.Link(current, filepath.Join(output, executableOf(packages[i])))
		}
	}
	module, err := s.prepareModule(ctx, scratch, packages)
	if err != nil {
		return err
	}
	if len(packages) > 0 {
		if err := b.compile(ctx, s, module.dir, output, packages); err != nil {
			return err
		}
	}
	for i, program := range programs {
		file := filepath.Join(s.dir, program)
		if err := os.Rename(filepath.Join(output, executableOf(packages[i])), file); err != nil {
			return err
		}
		if err := seal(file); err != nil {
			return err
		}
	}
	if slices.Contains(files, manifestsFile) {
		if err := saveManifests(module.sourceDir, s.dir); err != nil {
			return err
		}
	}
	for _, name := range files {
		builtFromCheckout.Store(filepath.Join(s.dir, name), true)
	}
	b.say("  built in %s", time.Since(started).Round(time.Second))
	return nil
}

func (b *builder) compile(ctx context.Context, s *source, moduleDir, output string, packages []string) error {
	args := slices.Concat([]string{"build", "-v", "-o", output + "/", "-ldflags=" + s.linkerFlags()}, buildFlags, packages)
	counter := &buildLog{}
	cmd := goCommand(ctx, moduleDir, args...)
	cmd.Stderr = counter
	if err := cmd.Start(); err != nil {
		return err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	started := time.Now()
	for ticks := time.Tick(15 * time.Second); ; {
		select {
		case <-ticks:
			b.say("  %s: %s", time.Since(started).Round(time.Second), counter.status())
		case err := <-done:
			if err != nil {
				return fmt.Errorf("go build %s: %w\n%s", strings.Join(packages, " "), err, counter.errors())
			}
			return nil
		}
	}
}

// executableOf returns the name that go build gives to a package's program.
func executableOf(importPath string) string {
	return path.Base(strings.TrimSuffix(importPath, "/v3"))
}
