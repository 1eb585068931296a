package fakeclusters

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
	"github.com/fedrig/fedrig/fakeclusters/internal/karmada"
	"github.com/fedrig/fedrig/fakeclusters/internal/kube"
	"github.com/fedrig/fedrig/fakeclusters/internal/member"
	"github.com/fedrig/fedrig/fakeclusters/internal/pki"
	"github.com/fedrig/fedrig/fakeclusters/internal/proc"
	"github.com/fedrig/fedrig/internal/machine"
	"github.com/fedrig/fedrig/scenarios"
)

// Start returns a federation whose joined members are ready. It must be closed; ctx bounds only
// the start. If the start fails, nothing of it is left.
func Start(ctx context.Context, options Options) (*Federation, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	if options.Kubeconfig != "" {
		return attach(ctx, options)
	}
	found, err := options.resolve(ctx)
	if err != nil {
		return nil, err
	}
	set, release := found.set, found.release
	spec := options.Federation.For(release.Karmada)
	spec.Members = membersOf(spec)
	if err := karmada.CheckGates(set.Programs, release.Karmada, spec.FeatureGates); err != nil {
		return nil, err
	}
	if err := checkSize(len(spec.Members), machine.Memory()); err != nil {
		return nil, err
	}
	f, err := newFederation(release, spec.Members)
	if err != nil {
		return nil, err
	}
	limit := 3*time.Minute + time.Duration(len(spec.Members))*15*time.Second
	startMember := memberStarter(startFakeMember)
	if release.Backend == Kind {
		limit += kindAllowance
		if startMember, err = f.kindMembers(found.engine, options, spec); err != nil {
			return nil, errors.Join(err, f.Close())
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the federation was not up within %s", limit))
	defer cancel()
	ctx, unguard := f.Guard(ctx)
	defer unguard()
	if err := f.boot(ctx, set, spec, startMember); err != nil {
		if lost := f.Err(); lost != nil {
			err = lost
		}
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// memberStarter starts the member at index, with the CRDs installed, as far as it must be to join.
type memberStarter func(ctx context.Context, site *kube.Site, spec scenarios.Member, index int, crds []*unstructured.Unstructured) (kube.Cluster, error)

func (f *Federation) boot(ctx context.Context, set *binaries.Set, spec scenarios.Federation, startMember memberStarter) error {
	site, err := kube.NewSite(f.group, set.Programs, spec.Args)
	if err != nil {
		return err
	}
	site.MemberEnv, site.MemberTimerSlack = member.Env(len(spec.Members)), member.TimerSlack(len(spec.Members))
	if err := site.StartEtcd(ctx, ControlPlane); err != nil {
		return err
	}
	settings := karmada.Settings{Gates: spec.FeatureGates, Members: len(spec.Members)}
	_, settings.Estimators = set.Programs[binaries.Estimator]
	_, settings.Descheduler = set.Programs[binaries.Descheduler]
	for _, crd := range spec.CRDs {
		settings.CRDs = append(settings.CRDs, &unstructured.Unstructured{Object: crd})
	}

	var plane *karmada.Plane
	clusters := make([]kube.Cluster, len(spec.Members))
	starting, startCtx := errgroup.WithContext(ctx)
	starting.Go(func() (err error) {
		plane, err = karmada.StartPlane(startCtx, site, set, settings)
		return err
	})
	for i, m := range spec.Members {
		starting.Go(func() (err error) {
			clusters[i], err = startMember(startCtx, site, m, i, settings.CRDs)
			return err
		})
	}
	if err := starting.Wait(); err != nil {
		return err
	}

	f.clusters[ControlPlane] = plane
	for i, m := range spec.Members {
		f.clusters[m.Name] = clusters[i]
		if f.links[m.Name], err = plane.NewLink(m, clusters[i]); err != nil {
			return err
		}
		f.joined[m.Name] = m.Joined == nil || *m.Joined
	}
	f.flags = flagsOf(site, plane, spec)
	if f.release.Backend == Kind {
		maps.DeleteFunc(f.flags, func(component string, _ []string) bool { return strings.HasPrefix(component, "members/") })
	}
	if err := f.joinAll(ctx, plane); err != nil {
		return err
	}
	return f.writeKubeconfig()
}

func startFakeMember(ctx context.Context, site *kube.Site, spec scenarios.Member, index int, crds []*unstructured.Unstructured) (kube.Cluster, error) {
	server, err := member.StartAPIServer(ctx, site, spec.Name, index)
	if err != nil {
		return nil, err
	}
	client, err := kube.NewClient(server)
	if err != nil {
		return nil, err
	}
	if err := client.InstallCRDs(ctx, crds, true); err != nil {
		return nil, err
	}
	return server, member.StartWorkloads(ctx, site, server, spec)
}

// joinAll registers the members before the controllers start, so that they find them at once.
func (f *Federation) joinAll(ctx context.Context, plane *karmada.Plane) error {
	registering, registerCtx := errgroup.WithContext(ctx)
	for _, name := range f.members {
		registering.Go(func() error {
			if plane.Estimators {
				if err := plane.StartEstimator(registerCtx, name, f.clusters[name]); err != nil {
					return err
				}
			}
			if !f.joined[name] {
				return nil
			}
			return f.links[name].Register(registerCtx)
		})
	}
	if err := registering.Wait(); err != nil {
		return err
	}
	if err := plane.StartControllers(ctx); err != nil {
		return err
	}
	for _, name := range f.Joined() {
		if err := f.links[name].AwaitReady(ctx); err != nil {
			return err
		}
	}
	return nil
}

func flagsOf(site *kube.Site, plane *karmada.Plane, spec scenarios.Federation) map[string][]string {
	flags := plane.Tuning()
	flags["members/"+binaries.KubeControllerManager] = member.Tuning(site.Programs[binaries.KubeControllerManager])
	flags[binaries.KubeAPIServer] = []string{"--enable-priority-and-fairness=false"}
	flags["members/environment"] = site.MemberEnv
	if site.MemberTimerSlack > 0 {
		flags["members/timerSlack"] = []string{site.MemberTimerSlack.String()}
	}
	for component, args := range spec.Args {
		flags[component] = slices.Concat(flags[component], args)
	}
	for _, gate := range slices.Sorted(maps.Keys(spec.FeatureGates)) {
		flags["featureGates"] = append(flags["featureGates"], fmt.Sprint(gate, "=", spec.FeatureGates[gate]))
	}
	return flags
}

func (f *Federation) writeKubeconfig() error {
	configs := map[string]*rest.Config{}
	for name, cluster := range f.clusters {
		config, err := cluster.Config(pki.Steps())
		if err != nil {
			return err
		}
		configs[name] = config
	}
	return pki.WriteKubeconfig(f.Kubeconfig(), ControlPlane, configs)
}

func newFederation(release Release, members []scenarios.Member) (*Federation, error) {
	group, err := proc.NewGroup()
	if err != nil {
		return nil, err
	}
	f := &Federation{
		release: release, started: time.Now(), group: group,
		clusters: map[string]kube.Cluster{}, links: map[string]*karmada.Link{}, joined: map[string]bool{},
	}
	for _, m := range members {
		f.members = append(f.members, m.Name)
	}
	f.life, f.end = context.WithCancelCause(context.Background())
	go f.supervise()
	return f, nil
}
