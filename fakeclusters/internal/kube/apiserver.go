package kube

import (
	"context"
	_ "embed"
	"errors"
	"io"
	"net/url"
	"runtime"
	"slices"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
	"github.com/fedrig/fedrig/fakeclusters/internal/pki"
	"github.com/fedrig/fedrig/fakeclusters/internal/proc"
)

// AuditPolicy logs what the recorder needs of a cluster.
//
//go:embed audit-policy.yaml
var AuditPolicy []byte

// booting limits how many members' API servers start at once. One that is starved of CPU
// meanwhile misses its own deadlines and exits.
var booting = make(chan struct{}, 3*runtime.GOMAXPROCS(0))

// APIServer is a local cluster's kube-apiserver.
type APIServer struct {
	Name string
	Port proc.Port

	site *Site
}

// NewAPIServer reserves a cluster's address and makes its keys.
func (s *Site) NewAPIServer(cluster string) (*APIServer, error) {
	ports, err := s.Group.Ports(1)
	if err != nil {
		return nil, err
	}
	a := &APIServer{Name: cluster, Port: ports[0], site: s}
	key, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return nil, err
	}
	// envtest makes no keys of its own where it finds these, so a restart keeps them.
	_, err = s.CA.IssueFiles(s.Group.Path(cluster, "apiserver"), pki.User{Name: binaries.KubeAPIServer})
	return a, errors.Join(err, pki.WritePrivate(a.serviceAccountKey(), key))
}

// Config returns user's credentials.
func (a *APIServer) Config(user pki.User) (*rest.Config, error) {
	return a.site.CA.Config(a.Port.Address(), user)
}

// AuditLogs returns the server's audit log.
func (a *APIServer) AuditLogs() []string {
	return []string{a.site.Group.LogPath(a.Name, "audit.log")}
}

func (a *APIServer) serviceAccountKey() string {
	return a.site.Group.Path(a.Name, "service-account.key")
}

// AuditFlags writes policy beside a cluster's keys and returns the flags that log by it.
func (s *Site) AuditFlags(cluster, program, log string, policy []byte) ([]string, error) {
	path := s.Group.Path(cluster, program+"-audit-policy.yaml")
	// The size, in megabytes, is so large that the log is never rotated under the recorder.
	return []string{"--audit-policy-file=" + path, "--audit-log-path=" + log, "--audit-log-maxsize=1000000"}, pki.WritePrivate(path, policy)
}

// Start runs the server with extra flags. If started is not nil, it runs after each start.
func (a *APIServer) Start(ctx context.Context, policy []byte, extra []string, started func(context.Context) error) error {
	site := a.site
	audit, err := site.AuditFlags(a.Name, binaries.KubeAPIServer, a.AuditLogs()[0], policy)
	if err != nil {
		return err
	}
	spec := site.OnEtcd(site.Spec(a.Name, binaries.KubeAPIServer, slices.Concat(audit, []string{
		"--client-ca-file=" + site.CA.File,
		"--tls-cert-file=" + site.Group.Path(a.Name, "apiserver.crt"), "--tls-private-key-file=" + site.Group.Path(a.Name, "apiserver.key"),
		"--service-account-key-file=" + a.serviceAccountKey(), "--service-account-signing-key-file=" + a.serviceAccountKey(),
		"--service-account-issuer=https://kubernetes.default.svc.cluster.local",
		"--advertise-address=" + proc.Loopback, "--endpoint-reconciler-type=none",
		"--enable-priority-and-fairness=false", "--profiling=false",
	}, extra)))
	spec.Launch = func(executable string, out io.Writer) error {
		server := &envtest.APIServer{Path: executable, CertDir: site.Group.Path(a.Name), EtcdURL: &url.URL{}, Out: out, StartTimeout: envtestTimeout}
		server.Address, server.Port, server.Authn = proc.Loopback, a.Port.String(), ownAuthentication{}
		setFlags(server.Configure().Disable("disable-admission-plugins"), spec.Args)
		return server.Start()
	}
	spec.Ready = proc.Probe(site.HTTP, "https://"+a.Port.Address()+"/readyz")
	spec.Started = started

	if a.Name != ControlPlane { // It has the most to do after its server is up, so it does not queue.
		select {
		case booting <- struct{}{}:
			defer func() { <-booting }()
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return site.Group.Start(ctx, spec)
}

// ownAuthentication keeps envtest from replacing the federation's authority with one of its own.
type ownAuthentication struct{ envtest.Authn }

func (ownAuthentication) Configure(string, *envtest.Arguments) error { return nil }
func (ownAuthentication) Start() error                               { return nil }
