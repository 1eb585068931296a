package kube

import (
	"context"
	"io"
	"net/url"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
)

// envtest cannot be cancelled, so its own limit only has to outlast the caller's context.
const envtestTimeout = time.Hour

// StartEtcd starts the one etcd that all local clusters share, each under its own prefix.
// That makes resourceVersion a total order across them.
func (s *Site) StartEtcd(ctx context.Context, cluster string) error {
	ports, err := s.Group.Ports(4)
	if err != nil {
		return err
	}
	s.etcdURL = "https://" + ports[0].Address()
	peers := "https://" + ports[1].Address()
	// envtest probes without a client certificate, so it is given the port that serves no data.
	health := &url.URL{Scheme: "http", Host: ports[2].Address()}

	args := []string{
		"--listen-client-urls=" + s.etcdURL, "--advertise-client-urls=" + s.etcdURL,
		"--listen-peer-urls=" + peers, "--initial-advertise-peer-urls=" + peers, "--initial-cluster=default=" + peers,
		// On a port that it shares with plain HTTP, gRPC takes a slower way.
		"--listen-client-http-urls=https://" + ports[3].Address(),
		"--listen-metrics-urls=" + health.String(),
		"--unsafe-no-fsync=true", "--log-level=warn",
		// A lone member waits out an election timeout before it serves.
		"--heartbeat-interval=20", "--election-timeout=100",
	}
	for _, side := range []string{"--", "--peer-"} {
		args = append(args, side+"client-cert-auth=true", side+"trusted-ca-file="+s.etcdCA.File,
			side+"cert-file="+s.etcdClient.Cert, side+"key-file="+s.etcdClient.Key)
	}
	spec := s.Spec(cluster, binaries.Etcd, args)
	spec.Launch = func(executable string, out io.Writer) error {
		etcd := &envtest.Etcd{Path: executable, URL: health, DataDir: s.Group.Path("etcd.data"), Out: out, StartTimeout: envtestTimeout}
		setFlags(etcd.Configure(), spec.Args)
		return etcd.Start()
	}
	return s.Group.Start(ctx, spec)
}

// EtcdFlags returns the flags with which an API server keeps a cluster's objects in etcd.
func (s *Site) EtcdFlags(cluster string) []string {
	return []string{
		"--etcd-servers=" + s.etcdURL, "--etcd-prefix=/" + cluster, "--etcd-cafile=" + s.etcdCA.File,
		"--etcd-certfile=" + s.etcdClient.Cert, "--etcd-keyfile=" + s.etcdClient.Key,
	}
}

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
