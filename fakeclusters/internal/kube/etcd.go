package kube

import (
	"context"
	"io"
	"net/url"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
	"github.com/fedrig/fedrig/fakeclusters/internal/pki"
	"github.com/fedrig/fedrig/fakeclusters/internal/proc"
)

// envtest cannot be cancelled, so its own limit only has to outlast the caller's context.
const envtestTimeout = time.Hour

// API servers open a connection to etcd for each resource, so TLS would slow their boot. A socket
// in the federation's private folder needs none. The names are relative, since a socket's path
// has only about a hundred bytes, and etcd wants what looks like a port in them.
const (
	etcdSocket     = "unix://etcd.sock:0"
	etcdPeerSocket = "unix://etcd-peer.sock:0"
)

// StartEtcd starts the one etcd that all local clusters share, each under its own prefix.
// That makes resourceVersion a total order across them.
func (s *Site) StartEtcd(ctx context.Context, cluster string) error {
	ports, err := s.Group.Ports(2)
	if err != nil {
		return err
	}
	// An authority of its own, or any user's certificate would get past RBAC.
	authority, err := pki.NewAuthority(s.Group.Path("shared.pki"), "etcd-ca")
	if err != nil {
		return err
	}
	keys, err := authority.IssueFiles(s.Group.Path("shared.pki", "etcd"), pki.User{Name: binaries.Etcd})
	if err != nil {
		return err
	}
	if s.etcd, err = newGateway(s.Group, authority, ports[0]); err != nil {
		return err
	}
	// envtest probes without a client certificate, so it is given the port that serves no data.
	health := &url.URL{Scheme: "http", Host: ports[1].Address()}

	args := []string{
		"--listen-client-urls=" + etcdSocket, "--advertise-client-urls=" + etcdSocket,
		"--listen-peer-urls=" + etcdPeerSocket, "--initial-advertise-peer-urls=" + etcdPeerSocket, "--initial-cluster=default=" + etcdPeerSocket,
		"--listen-client-http-urls=" + s.etcd.url,
		"--client-cert-auth=true", "--trusted-ca-file=" + authority.File, "--cert-file=" + keys.Cert, "--key-file=" + keys.Key,
		"--listen-metrics-urls=" + health.String(),
		"--unsafe-no-fsync=true", "--log-level=warn",
		// A lone member waits out an election timeout before it serves.
		"--heartbeat-interval=20", "--election-timeout=100",
	}
	spec := s.Spec(cluster, binaries.Etcd, args)
	spec.Dir = s.Group.Dir
	spec.Launch = func(executable string, out io.Writer) error {
		etcd := &envtest.Etcd{Path: executable, URL: health, DataDir: s.Group.Path("etcd.data"), Out: out, StartTimeout: envtestTimeout}
		setFlags(etcd.Configure(), spec.Args)
		return etcd.Start()
	}
	return s.Group.Start(ctx, spec)
}

// OnEtcd has an API server keep its cluster's objects in etcd, from the folder of etcd's socket.
func (s *Site) OnEtcd(spec proc.Spec) proc.Spec {
	spec.Args = append([]string{"--etcd-servers=" + etcdSocket, "--etcd-prefix=" + etcdPrefix(spec.Cluster)}, spec.Args...)
	spec.Dir = s.Group.Dir
	return spec
}

func etcdPrefix(cluster string) string { return "/" + cluster }

// setFlags gives envtest flags written as on a command line. Of two with one name, the later wins.
func setFlags(arguments *envtest.Arguments, flags []string) {
	var name string
	for _, flag := range flags {
		if !strings.HasPrefix(flag, "-") {
			arguments.Set(name, flag)
			continue
		}
		var value string
		var hasValue bool
		if name, value, hasValue = strings.Cut(strings.TrimLeft(flag, "-"), "="); hasValue {
			arguments.Set(name, value)
		} else {
			arguments.Set(name, "true")
		}
	}
}
