package kind

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/kind/pkg/cluster"
	"sigs.k8s.io/kind/pkg/exec"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
	"github.com/fedrig/fedrig/internal/engine"
)

const (
	namePrefix = "fedrig-"
	ownerFile  = "owner.lock"
)

// claim is a locked folder, named after a cluster, that lasts as long as the cluster may exist.
// Only a claim leads to a removal, so no name can make somebody else's cluster pass for ours.
// It lies in the cache, since containers outlive the reboot that empties the temporary folder.
type claim struct {
	engine, dir string
	owner       *flock.Flock
}

func claimsDir(engineName string) (string, error) {
	cache, err := binaries.CacheDir()
	return filepath.Join(cache, "kind", engineName), err
}

func newClaim(engineName string) (*claim, error) {
	parent, err := claimsDir(engineName)
	if err != nil {
		return nil, err
	}
	c := &claim{engine: engineName, dir: filepath.Join(parent, namePrefix+rand.String(10))}
	if err := os.MkdirAll(c.dir, 0o755); err != nil {
		return nil, err
	}
	// The lock gets its name only once it is held, or another run could take the claim for a leftover.
	unnamed := filepath.Join(c.dir, "."+ownerFile)
	c.owner = flock.New(unnamed)
	if err := errors.Join(c.owner.Lock(), os.Rename(unnamed, filepath.Join(c.dir, ownerFile))); err != nil {
		return nil, errors.Join(err, os.RemoveAll(c.dir), c.owner.Unlock())
	}
	return c, nil
}

// removeLeftovers removes the clusters of runs that were killed.
func removeLeftovers(engineName string) error {
	parent, err := claimsDir(engineName)
	if err != nil {
		return err
	}
	entries, _ := os.ReadDir(parent) // There is none before the first run.
	var errs []error
	for _, entry := range entries {
		c := &claim{engine: engineName, dir: filepath.Join(parent, entry.Name())}
		c.owner = flock.New(filepath.Join(c.dir, ownerFile), flock.SetFlag(os.O_RDONLY))
		if !strings.HasPrefix(c.name(), namePrefix) {
			continue
		}
		if abandoned, _ := c.owner.TryLock(); abandoned {
			errs = append(errs, c.remove())
		}
	}
	return errors.Join(errs...)
}

func (c *claim) name() string { return filepath.Base(c.dir) }

// kubeconfig is given to each call of kind that would otherwise edit the user's.
func (c *claim) kubeconfig() string { return filepath.Join(c.dir, "kubeconfig") }

// provider returns a new one each time, since they are not safe for concurrent use.
func (c *claim) provider() *cluster.Provider {
	if c.engine == engine.Podman {
		return cluster.NewProvider(cluster.ProviderWithPodman())
	}
	return cluster.NewProvider(cluster.ProviderWithDocker())
}

func (c *claim) removeNodes() error {
	// kind's lock on the kubeconfig is a file, which a killed run leaves behind.
	_ = os.Remove(c.kubeconfig() + ".lock")
	return c.provider().Delete(c.name(), c.kubeconfig())
}

// remove removes the cluster and then the claim. If it fails, the claim stays for the next run.
func (c *claim) remove() error {
	if err := c.removeNodes(); err != nil {
		return errors.Join(fmt.Errorf("removing the kind cluster %s: %w", c.name(), withOutput(err)), c.owner.Unlock())
	}
	return errors.Join(os.RemoveAll(c.dir), c.owner.Unlock())
}

// withOutput adds the end of what the failed command printed, which kind keeps out of its errors.
func withOutput(err error) error {
	failed := exec.RunErrorForError(err)
	if failed == nil {
		return err
	}
	lines := strings.Split(strings.TrimSpace(string(failed.Output)), "\n")
	return fmt.Errorf("%w\n%s", err, strings.Join(lines[max(0, len(lines)-20):], "\n"))
}
