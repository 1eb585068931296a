// Package proc runs the processes of one federation in a private folder, on reserved loopback
// ports, and sees to it that none outlives fedrig.
package proc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/fedrig/fedrig/internal/machine"
)

const (
	folderPrefix = "fedrig-run-"
	ownerFile    = "owner.lock"
	lifelineFile = "lifeline.fifo"
)

// Group owns a folder, ports and processes, and gives them all up on Close.
type Group struct {
	// Dir is readable by its owner only.
	Dir string

	exits    chan *Exit
	owner    *flock.Flock
	lifeline *os.File

	mu        sync.Mutex
	closed    bool
	processes []*Process
	closers   []io.Closer
}

// NewGroup makes a group, after removing the folders that killed runs left behind.
func NewGroup() (*Group, error) {
	removeLeftovers()
	dir, err := os.MkdirTemp("", folderPrefix)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	// The lock gets its name only once it is held, or another run could take the folder for a leftover.
	unnamed := filepath.Join(dir, "."+ownerFile)
	g := &Group{Dir: dir, exits: make(chan *Exit, 64), owner: flock.New(unnamed)}
	lifeline := filepath.Join(dir, lifelineFile)
	err = errors.Join(g.owner.Lock(), os.Rename(unnamed, filepath.Join(dir, ownerFile)), syscall.Mkfifo(lifeline, 0o600))
	if err == nil {
		g.lifeline, err = os.OpenFile(lifeline, os.O_RDWR, 0)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("setting up %s: %w", dir, err), os.RemoveAll(dir), g.owner.Unlock())
	}
	return g, nil
}

func removeLeftovers() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if ours, _ := filepath.Match(folderPrefix+"*", entry.Name()); !ours || !entry.IsDir() {
			continue
		}
		dir := filepath.Join(os.TempDir(), entry.Name())
		owner := flock.New(filepath.Join(dir, ownerFile), flock.SetFlag(os.O_RDONLY))
		if abandoned, _ := owner.TryLock(); abandoned {
			_ = os.RemoveAll(dir)
			_ = owner.Unlock()
		}
	}
}

// Path returns a path in the group's folder. Each cluster has a folder of its name there, so any
// other entry has a dot in its own, which no member's may have.
func (g *Group) Path(elements ...string) string {
	return filepath.Join(append([]string{g.Dir}, elements...)...)
}

// LogPath returns a path in the folder of logs, which has a folder for each cluster.
func (g *Group) LogPath(elements ...string) string {
	return g.Path(append([]string{"component.logs"}, elements...)...)
}

// CheckDisk returns an error if the group's folder can take no more. Its programs would not say
// so: they cannot write their logs, and API servers carry on without their audit entries.
func (g *Group) CheckDisk() error {
	if free, err := machine.Disk(g.Dir); err == nil && free < machine.MiB {
		return fmt.Errorf("%s: %w; free some, or set TMPDIR", filepath.Dir(g.Dir), syscall.ENOSPC)
	}
	return nil
}

// Exits delivers each process that ends by itself after it was ready.
func (g *Group) Exits() <-chan *Exit { return g.exits }

// Own has the group close c, after its processes have ended.
func (g *Group) Own(c io.Closer) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closers = append(g.closers, c)
}

// Processes returns every process that was added, running or not.
func (g *Group) Processes() []*Process {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.processes)
}

// Find returns a cluster's process of that program, or nil.
func (g *Group) Find(cluster, program string) *Process {
	for _, p := range g.Processes() {
		if p.Cluster == cluster && p.Program.Name == program {
			return p
		}
	}
	return nil
}

// Close kills every process, frees what the group owns and removes its folder. Nothing in a
// federation is worth a graceful end.
func (g *Group) Close() error {
	g.mu.Lock()
	already, closers := g.closed, g.closers
	g.closed, g.closers = true, nil
	g.mu.Unlock()
	if already {
		return nil
	}
	var stopping sync.WaitGroup
	for _, p := range g.Processes() {
		stopping.Go(p.Stop)
	}
	stopping.Wait()
	errs := []error{g.lifeline.Close()}
	for _, closer := range slices.Backward(closers) {
		errs = append(errs, closer.Close())
	}
	return errors.Join(append(errs, os.RemoveAll(g.Dir), g.owner.Unlock())...)
}
