// Package kind runs members as kind clusters.
package kind

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kind/pkg/apis/config/defaults"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	"sigs.k8s.io/yaml"

	"github.com/fedrig/fedrig/fakeclusters/internal/kube"
	"github.com/fedrig/fedrig/fakeclusters/internal/member"
	"github.com/fedrig/fedrig/fakeclusters/internal/proc"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/scenarios"
)

// DefaultImage is the node image that the kind library was released with.
const DefaultImage = defaults.Image

// Paths inside the control-plane node.
const (
	filesDir = "/etc/fedrig"
	auditDir = "/var/log/fedrig"
	auditLog = auditDir + "/audit.log"

	policyFile    = "audit-policy.yaml"
	schedulerFile = "scheduler.yaml"
)

var versionTag = regexp.MustCompile(`:(v\d+\.\d+\.\d+[\w.-]*)(@|$)`)

// Version returns the Kubernetes version in a node image's tag.
func Version(image string) string {
	if match := versionTag.FindStringSubmatch(image); match != nil {
		return match[1]
	}
	return "unknown"
}

// Plan is what is fixed once a cluster is made. Members with equal plans can use the same one.
type Plan struct {
	engine, image string
	// index gives the cluster its pod and service ranges.
	index int
	// nodes are the workers' names, joined by spaces.
	nodes string
	// scheduler is the scheduler's configuration, or empty for the stock one.
	scheduler string
}

// Plans returns the plan of each member.
func Plans(engine, image string, federation scenarios.Federation) ([]Plan, error) {
	for _, component := range slices.Sorted(maps.Keys(federation.Args)) {
		if strings.HasPrefix(path.Base(component), "kube-") {
			return nil, fault.BadInput("kind members take no args, which the scenario gives for %s", component)
		}
	}
	var plans []Plan
	for i, m := range federation.Members {
		var names []string
		for _, node := range m.Nodes {
			if len(node.Capacity) > 0 {
				return nil, fault.BadInput("a kind node has the machine's capacity, and the scenario sets that of %s in %s", node.Name, m.Name)
			}
			names = append(names, node.Name)
		}
		plan := Plan{engine: engine, image: cmp.Or(image, DefaultImage), index: i, nodes: strings.Join(names, " ")}
		if len(m.SchedulerProfiles) > 0 {
			config, err := yaml.Marshal(map[string]any{
				"apiVersion":       "kubescheduler.config.k8s.io/v1",
				"kind":             "KubeSchedulerConfiguration",
				"clientConnection": map[string]string{"kubeconfig": "/etc/kubernetes/scheduler.conf"},
				"profiles":         m.SchedulerProfiles,
			})
			if err != nil {
				return nil, err
			}
			plan.scheduler = string(config)
		}
		plans = append(plans, plan)
	}
	return plans, nil
}

func (p Plan) workers() []string { return strings.Fields(p.nodes) }

// files returns, by name, what the control-plane node must find in filesDir.
func (p Plan) files() map[string][]byte {
	return map[string][]byte{policyFile: kube.AuditPolicy, schedulerFile: []byte(p.scheduler)}
}

// kubeadmPatch names no apiVersion, so that kind fits its extraArgs to the image's kubeadm.
type kubeadmPatch struct {
	Kind             string            `json:"kind"`
	APIServer        *component        `json:"apiServer,omitempty"`
	Scheduler        *component        `json:"scheduler,omitempty"`
	NodeRegistration map[string]string `json:"nodeRegistration,omitempty"`
}

type component struct {
	ExtraArgs    map[string]string `json:"extraArgs"`
	ExtraVolumes []volume          `json:"extraVolumes"`
}

type volume struct {
	Name      string `json:"name"`
	HostPath  string `json:"hostPath"`
	MountPath string `json:"mountPath"`
	ReadOnly  bool   `json:"readOnly"`
	PathType  string `json:"pathType"`
}

// config returns kind's configuration, given the local folder that holds the plan's files.
func (p Plan) config(localFiles string) (*v1alpha4.Cluster, error) {
	files := volume{Name: "fedrig-files", HostPath: filesDir, MountPath: filesDir, ReadOnly: true, PathType: "Directory"}
	logs := volume{Name: "fedrig-audit", HostPath: auditDir, MountPath: auditDir, PathType: "DirectoryOrCreate"}
	own := kubeadmPatch{Kind: "ClusterConfiguration", APIServer: &component{
		// The size, in megabytes, is so large that the log is never rotated under its follower.
		ExtraArgs:    map[string]string{"audit-policy-file": path.Join(filesDir, policyFile), "audit-log-path": auditLog, "audit-log-maxsize": "1000000"},
		ExtraVolumes: []volume{files, logs},
	}}
	if p.scheduler != "" {
		own.Scheduler = &component{ExtraArgs: map[string]string{"config": path.Join(filesDir, schedulerFile)}, ExtraVolumes: []volume{files}}
	}
	var errs []error
	node := func(role v1alpha4.NodeRole, patch kubeadmPatch) v1alpha4.Node {
		text, err := yaml.Marshal(patch)
		errs = append(errs, err)
		return v1alpha4.Node{Role: role, Image: p.image, KubeadmConfigPatches: []string{string(text)}}
	}
	pods, services := member.Ranges(p.index)
	config := &v1alpha4.Cluster{
		Networking: v1alpha4.Networking{APIServerAddress: proc.Loopback, PodSubnet: pods.String(), ServiceSubnet: services.String()},
		Nodes:      []v1alpha4.Node{node(v1alpha4.ControlPlaneRole, own)},
	}
	config.Nodes[0].ExtraMounts = []v1alpha4.Mount{{HostPath: localFiles, ContainerPath: filesDir, Readonly: true}}
	for _, name := range p.workers() {
		// The kubelet registers under this name, and takes it for its kubernetes.io/hostname too.
		join := kubeadmPatch{Kind: "JoinConfiguration", NodeRegistration: map[string]string{"name": name}}
		config.Nodes = append(config.Nodes, node(v1alpha4.WorkerRole, join))
	}
	return config, errors.Join(errs...)
}
