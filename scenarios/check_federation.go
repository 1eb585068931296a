package scenarios

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fedrig/fedrig/internal/yamlfile"
)

const (
	controlPlane = "karmada"
	allMembers   = "members"
	estimator    = "karmada-scheduler-estimator"
	// Karmada's own limit, which leaves room for the prefix of a member's execution namespace.
	maxMemberName = 48
)

var (
	extraComponents   = []string{estimator, "karmada-descheduler"}
	karmadaComponents = []string{"karmada-controller-manager", "karmada-scheduler", "karmada-webhook"}
	memberComponents  = []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "karmada-agent"}
	allComponents     = slices.Concat(karmadaComponents, memberComponents, extraComponents, []string{"karmada-aggregated-apiserver"})

	gateName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*$`)
	flagForm = regexp.MustCompile(`^(--[A-Za-z][\w.-]*|-v)(=|$)`)
	// ownedFlag goes by the words of a name, so that it also holds for flags of later releases.
	ownedFlag = regexp.MustCompile(`(^|-)(\w*file|dir|directory|path|address(es)?|port|url|endpoint|host(name)?|ip|socket|` +
		`config|key|token|password|servers?|master|context|cidr)$|kubeconfig|` +
		`^(etcd|audit|tls|requestheader|authentication|authorization|oidc|insecure|service-account|scheduler-estimator-service)-|` +
		`^(anonymous-auth|api-audiences|cluster-name|cluster-namespace|enable-pprof|service-cluster-ip-range|write-config-to)$`)
)

func (l *loader) federation(f *Federation) {
	if node := l.nodes[&f.Members]; node != nil && len(f.Members) == 0 {
		l.fail(node.At, "members is empty; leave it out for member1 and member2")
	}
	if len(f.Members) == 0 {
		f.Members = defaultMembers()
	}
	if len(f.Members) > maxMembers {
		l.fail(l.at(&f.Members), "%d members are more than the limit of %d", len(f.Members), maxMembers)
		f.Members = f.Members[:maxMembers]
	}
	for i := range f.Members {
		l.member(&f.Members[i])
	}
	l.crds(f)
	for i, component := range f.Components {
		l.oneOf(l.at(&f.Components[i]), "component", component, extraComponents...)
	}
	l.gates(&f.FeatureGates)
	l.args(&f.Args, "args/")
	for i := range f.Overrides {
		override := &f.Overrides[i]
		l.ranges(&override.Karmada)
		l.gates(&override.FeatureGates)
		l.args(&override.Args, fmt.Sprintf("overrides/%d/", i))
	}
}

func (l *loader) member(m *Member) {
	at := l.at(&m.Name)
	switch {
	case m.Name == controlPlane || m.Name == allMembers:
		l.fail(at, "the name %q is reserved", m.Name)
	case slices.Contains(l.members, m.Name):
		l.fail(at, "two members are named %q", m.Name)
	case len(m.Name) > maxMemberName:
		l.fail(at, "a member's name has at most %d characters", maxMemberName)
	default:
		l.valid(at, "member name", m.Name, validation.IsDNS1123Label)
	}
	l.members = append(l.members, m.Name)
	if m.Mode != "" {
		l.oneOf(l.at(&m.Mode), "mode", m.Mode, "push", "pull")
	}
	l.labels(&m.Labels)
	if m.Nodes == nil {
		m.Nodes = numberedNodes(defaultNodes)
	}
	if len(m.Nodes) > maxNodes {
		l.fail(l.at(&m.Nodes), "%d nodes are more than the limit of %d", len(m.Nodes), maxNodes)
	}
	taken := map[string]bool{}
	for i := range m.Nodes {
		node := &m.Nodes[i]
		if taken[node.Name] {
			l.fail(l.at(&node.Name), "two nodes are named %q", node.Name)
		}
		taken[node.Name] = true
		l.node(node)
	}
	// Extenders, which would be dialled, lie outside a profile.
	for i := range m.SchedulerProfiles {
		for _, field := range l.nodes[&m.SchedulerProfiles[i]].Fields {
			l.oneOf(field.At, "key of a scheduler profile", field.Key, "schedulerName", "percentageOfNodesToScore", "plugins", "pluginConfig")
		}
	}
}

func (l *loader) node(node *Node) {
	l.valid(l.at(&node.Name), "node name", node.Name, validation.IsDNS1123Subdomain)
	l.labels(&node.Labels)
	l.taints(node.Taints, asTyped)
	for _, name := range slices.Sorted(maps.Keys(node.Capacity)) {
		at, amount := l.keyAt(&node.Capacity, name), node.Capacity[name]
		l.valid(at, "resource", name, content.IsLabelKey)
		if hugeExponent.MatchString(amount) {
			l.fail(at, "the capacity %q is out of range", amount)
		} else if quantity, err := resource.ParseQuantity(amount); err != nil || quantity.Sign() < 0 {
			l.fail(at, "the capacity %q must be a quantity, such as 4, 500m or 8Gi", amount)
		}
	}
}

// Kubernetes takes minutes to parse a quantity such as 1e-999999999.
var hugeExponent = regexp.MustCompile(`[eE][+-]?\d{3}`)

func (l *loader) taints(taints []Taint, sample func(string) string) {
	for i, taint := range taints {
		at := l.at(&taints[i])
		l.valid(at, "taint key", sample(taint.Key), content.IsLabelKey)
		l.valid(at, "taint value", sample(taint.Value), content.IsLabelValue)
		if taint.Effect == "" {
			l.fail(at, "the taint %q needs an effect, as in key=value:NoSchedule", taint.Key)
		} else {
			l.oneOf(at, "taint effect", taint.Effect, "NoSchedule", "PreferNoSchedule", "NoExecute")
		}
	}
}

func (l *loader) crds(f *Federation) {
	list := l.nodes[&f.CRDs]
	if list == nil || !l.is(list, yamlfile.List, "crds") {
		return
	}
	for _, item := range list.Items {
		if reference := item.Get("file"); reference != nil && len(item.Fields) == 1 {
			item = reference
		}
		var objects []*yamlfile.Node
		if item.Kind == yamlfile.Scalar {
			objects = l.readFile(item)
		} else {
			objects = l.flatten([]*yamlfile.Node{item})
		}
		for _, object := range objects {
			if object.TextAt("kind") != "CustomResourceDefinition" || object.TextAt("apiVersion") == "" || object.TextAt("metadata", "name") == "" {
				l.fail(object.At, "crds takes only objects of kind CustomResourceDefinition, with apiVersion and metadata.name")
			}
			l.origin.positions[fmt.Sprint("crds/", len(f.CRDs))] = object.At.String()
			f.CRDs = append(f.CRDs, object.Value().(Object))
		}
	}
}

func (l *loader) gates(gates *map[string]bool) {
	for _, gate := range slices.Sorted(maps.Keys(*gates)) {
		if !gateName.MatchString(gate) {
			l.fail(l.keyAt(gates, gate), "invalid feature gate %q", gate)
		} else if l.nodes[gates].Get(gate).Kind == yamlfile.Null {
			l.fail(l.keyAt(gates, gate), "the feature gate %s must be true or false", gate)
		}
	}
}

// args checks flags, and joins each to a value that follows it as an item of its own.
func (l *loader) args(args *map[string][]string, positionPrefix string) {
	for _, component := range slices.Sorted(maps.Keys(*args)) {
		if at := l.keyAt(args, component); strings.Contains(component, "/") {
			member, program, _ := strings.Cut(component, "/")
			l.oneOf(at, "member", member, l.members...)
			l.oneOf(at, "component of a member", program, memberComponents...)
		} else {
			l.oneOf(at, "component", component, allComponents...)
		}
		l.origin.positions[positionPrefix+component] = l.keyAt(args, component).String()
		var flags []string
		for i, arg := range (*args)[component] {
			if last := len(flags) - 1; last >= 0 && !strings.HasPrefix(arg, "-") && !strings.Contains(flags[last], "=") {
				flags[last] += "=" + arg
				continue
			}
			if problem := flagProblem(arg); problem != "" {
				l.fail(l.at(&(*args)[component][i]), "%s", problem)
			}
			flags = append(flags, arg)
		}
		(*args)[component] = flags
	}
}

// flagName returns the name as the components read it: to them an underscore is a dash.
func flagName(flag string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
	return strings.ReplaceAll(name, "_", "-")
}

func flagProblem(flag string) string {
	switch name := flagName(flag); {
	case !flagForm.MatchString(flag):
		return fmt.Sprintf("%q is not a flag; write --name=value, in quotes if it has a comma", flag)
	case name == "feature-gates":
		return "fedrig sets --feature-gates itself; use featureGates"
	case ownedFlag.MatchString(name):
		return fmt.Sprintf("fedrig owns --%s, as it does all paths, addresses, ports and credentials", name)
	}
	return ""
}
