package kind

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/kind/pkg/cluster"

	"github.com/fedrig/fedrig/fakeclusters/internal/pki"
	"github.com/fedrig/fedrig/internal/engine"
	"github.com/fedrig/fedrig/internal/leash"
)

// abortPatience is how long an interrupted creation gets to notice that its nodes are gone.
const abortPatience = 5 * time.Second

// instance is a kind cluster that exists.
type instance struct {
	*claim
	plan  Plan
	admin *rest.Config
	// pristine is what the cluster held before its first use, or nil until that is known.
	pristine inventory
}

// create makes a cluster. If it fails or is interrupted, nothing of it is left.
func create(ctx context.Context, plan Plan) (*instance, error) {
	claim, err := newClaim(plan.engine)
	if err != nil {
		return nil, err
	}
	c := &instance{claim: claim, plan: plan}
	made := make(chan error, 1)
	go func() { made <- c.provision(ctx) }()
	select {
	case err := <-made:
		if err != nil {
			return nil, errors.Join(withOutput(err), c.remove())
		}
		return c, nil
	case <-ctx.Done():
		return nil, errors.Join(context.Cause(ctx), c.abort(made))
	}
}

// abort ends a creation. kind takes no context, but gives up once its nodes are gone.
func (c *instance) abort(made <-chan error) error {
	for patience := time.After(abortPatience); ; {
		_ = c.removeNodes() // The last removal is the one that counts.
		select {
		case <-made:
			return c.remove()
		case <-time.After(time.Second):
		case <-patience:
			// It is still pulling the image. If this process ends first, the claim stays for the next.
			go func() { <-made; _ = c.remove() }()
			return nil
		}
	}
}

func (c *instance) provision(ctx context.Context) error {
	files := filepath.Join(c.dir, "files")
	if err := os.Mkdir(files, 0o755); err != nil {
		return err
	}
	for name, content := range c.plan.files() {
		if err := os.WriteFile(filepath.Join(files, name), content, 0o644); err != nil {
			return err
		}
	}
	config, err := c.plan.config(files)
	if err != nil {
		return err
	}
	defer guardNetwork(ctx, c.engine)()
	if err := context.Cause(ctx); err != nil {
		return err
	}
	provider := c.provider()
	if err := provider.Create(c.name(), cluster.CreateWithV1Alpha4Config(config), cluster.CreateWithKubeconfigPath(c.kubeconfig())); err != nil {
		return err
	}
	kubeconfig, err := os.ReadFile(c.kubeconfig())
	if err != nil {
		return err
	}
	if c.admin, err = clientcmd.RESTConfigFromKubeConfig(kubeconfig); err != nil {
		return fmt.Errorf("reading kind's kubeconfig: %w", err)
	}
	c.admin.QPS = -1
	return os.Remove(c.kubeconfig())
}

var firstNetwork sync.Mutex

// guardNetwork lets one cluster go first while podman lacks kind's network. With podman, though
// not with docker, kind fails when two try to make it at once.
func guardNetwork(ctx context.Context, engineName string) (release func()) {
	if engineName == engine.Podman {
		firstNetwork.Lock()
		if leash.Command(ctx, engineName, "network", "inspect", "kind").Run() != nil {
			return firstNetwork.Unlock
		}
		firstNetwork.Unlock()
	}
	return func() {}
}

// controlPlaneNode is the name of both the container and its Node.
func (c *instance) controlPlaneNode() string { return c.name() + "-control-plane" }

// Config returns kubeadm's administrator acting as user, which the audit log records.
func (c *instance) Config(user pki.User) (*rest.Config, error) {
	config := rest.CopyConfig(c.admin)
	config.Impersonate = rest.ImpersonationConfig{UserName: user.Name, Groups: user.Groups}
	return config, nil
}
