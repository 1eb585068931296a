// Package kube starts Kubernetes' own programs: etcd and API servers through envtest, and
// controller managers and schedulers beside them.
package kube

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
	"github.com/fedrig/fedrig/fakeclusters/internal/pki"
	"github.com/fedrig/fedrig/fakeclusters/internal/proc"
)

// ControlPlane is the name of Karmada's own cluster.
const ControlPlane = "karmada"

// Cluster is any cluster of a federation, whoever runs it.
type Cluster interface {
	// Config returns credentials for user, as far as the cluster can tell users apart.
	Config(user pki.User) (*rest.Config, error)
	// AuditLogs returns the local files that its audit events are appended to, if any.
	AuditLogs() []string
}

// Site is what the local processes of one federation share.
type Site struct {
	Group    *proc.Group
	Programs map[string]binaries.Program
	CA       *pki.Authority
	HTTP     *http.Client
	// UserArgs are the scenario's flags, by program or by cluster/program.
	UserArgs map[string][]string
	// MemberEnv is added to the environment of the members' Kubernetes programs.
	MemberEnv []string
	// MemberTimerSlack is their proc.Spec.TimerSlack.
	MemberTimerSlack time.Duration

	etcd *gateway
	// gathered holds the seeds that some cluster of this federation has set out to gather.
	gathered sync.Map
}

// NewSite makes the keys of a federation. It starts nothing.
func NewSite(group *proc.Group, programs map[string]binaries.Program, userArgs map[string][]string) (*Site, error) {
	s := &Site{Group: group, Programs: programs, UserArgs: userArgs}
	var err error
	if s.CA, err = pki.NewAuthority(group.Path("shared.pki"), "fedrig-ca"); err != nil {
		return nil, err
	}
	s.HTTP = group.NewClient(s.CA.PEM)
	return s, nil
}

// userArgs returns the user's flags, fit for any working folder, and the files that they name.
func (s *Site) userArgs(cluster, program string) (args, files []string) {
	return anchorPaths(slices.Concat(s.UserArgs[program], s.UserArgs[cluster+"/"+program]))
}

// Spec returns the spec of a program, with the user's flags after args so that they win.
func (s *Site) Spec(cluster, program string, args []string) proc.Spec {
	own, _ := s.userArgs(cluster, program)
	if program == binaries.KubeControllerManager && cluster == ControlPlane {
		own = nil // They are meant for members; here, workload controllers would act on the templates.
	}
	// Lists of controllers add up, and the first mention of one decides.
	first := slices.DeleteFunc(slices.Clone(own), func(flag string) bool { return !strings.HasPrefix(flag, "--controllers=") })
	spec := proc.Spec{Cluster: cluster, Program: s.Programs[program], Args: slices.Concat(first, args, own), UserArgs: len(own) > 0}
	// Karmada's own programs are under test, and run as they would anywhere.
	if cluster != ControlPlane && !strings.HasPrefix(program, "karmada-") {
		spec.Env, spec.TimerSlack = s.MemberEnv, s.MemberTimerSlack
	}
	return spec
}

// Kubeconfig writes the kubeconfig with which a cluster's program reaches target, as a user of its own.
func (s *Site) Kubeconfig(cluster, program string, target Cluster) (string, error) {
	config, err := target.Config(pki.Writer(program))
	if err != nil {
		return "", err
	}
	path := s.Group.Path(cluster, program+".kubeconfig")
	return path, pki.WriteKubeconfig(path, cluster, map[string]*rest.Config{cluster: config})
}

// ServingFlags issues a program's serving certificate and returns the flags that name it.
func (s *Site) ServingFlags(cluster, program string, port proc.Port, hosts ...string) ([]string, error) {
	files, err := s.CA.IssueFiles(s.Group.Path(cluster, program), pki.User{Name: program}, hosts...)
	return []string{
		"--bind-address=" + proc.Loopback, "--secure-port=" + port.String(),
		"--tls-cert-file=" + files.Cert, "--tls-private-key-file=" + files.Key,
	}, err
}
