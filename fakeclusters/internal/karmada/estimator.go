package karmada

import (
	"context"
	"net"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
	"github.com/fedrig/fedrig/fakeclusters/internal/kube"
	"github.com/fedrig/fedrig/fakeclusters/internal/pki"
)

// estimatorPort is the port of the Service that the scheduler looks for; its target is the real one.
const estimatorPort = 10352

// StartEstimator runs a member's estimator. It must precede the member's Cluster, whose arrival
// makes the scheduler dial it. No release can bind its gRPC port to loopback, so it gets mutual
// TLS where the release has that.
func (p *Plane) StartEstimator(ctx context.Context, member string, cluster kube.Cluster) error {
	const program = binaries.Estimator
	ports, err := p.site.Group.Ports(1)
	if err != nil {
		return err
	}
	kubeconfig, err := p.site.Kubeconfig(member, program, cluster)
	if err != nil {
		return err
	}
	args := []string{"--kubeconfig=" + kubeconfig, "--cluster-name=" + member, "--server-port=" + ports[0].String()}
	if p.site.Programs[program].HasFlag("grpc-client-ca-file") {
		files, err := p.site.CA.IssueFiles(p.site.Group.Path(member, program), pki.User{Name: program})
		if err != nil {
			return err
		}
		args = append(args, "--grpc-client-ca-file="+p.site.CA.File, "--grpc-auth-cert-file="+files.Cert, "--grpc-auth-key-file="+files.Key)
	}
	spec, err := p.controllerSpec(member, program, args)
	if err != nil {
		return err
	}
	spec.Ready = func(ctx context.Context) error {
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", ports[0].Address())
		if err != nil {
			return err
		}
		return connection.Close()
	}
	if err := p.site.Group.Start(ctx, spec); err != nil {
		return err
	}
	return p.client.Ensure(ctx, loopbackService(program+"-"+member, corev1.ServicePort{Port: estimatorPort, TargetPort: intstr.FromInt(int(ports[0]))}))
}

func (p *Plane) estimatorClientFlags(program string) ([]string, error) {
	if !p.Estimators || !p.site.Programs[program].HasFlag("scheduler-estimator-ca-file") {
		return nil, nil
	}
	files, err := p.site.CA.IssueFiles(p.site.Group.Path(Name, program+"-estimator"), pki.User{Name: program})
	return []string{
		"--scheduler-estimator-ca-file=" + p.site.CA.File,
		"--scheduler-estimator-cert-file=" + files.Cert, "--scheduler-estimator-key-file=" + files.Key,
	}, err
}
