package draft

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/fedrig/fedrig/internal/repro/clusterref"
	"github.com/fedrig/fedrig/scenarios"
)

const (
	fewestMembers = 2
	maxMemberName = 48
)

var unfitForAName = regexp.MustCompile(`[^a-z0-9-]+`)

// findMembers makes a member of each cluster that the report names anywhere, in derived objects too.
func (d *Draft) findMembers(pasted []*Object) {
	namedBy, described := map[string]*Object{}, map[string]*Object{}
	for _, o := range pasted {
		names := clusterref.Names(o.Object)
		if name, found := strings.CutPrefix(o.GetNamespace(), executionPrefix); found {
			names = append(names, name)
		}
		if o.is("cluster.karmada.io", "Cluster") {
			names, described[o.GetName()] = append(names, o.GetName()), o
		}
		for _, name := range names {
			namedBy[name] = cmp.Or(namedBy[name], o)
		}
	}
	renamed := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(namedBy)) {
		fit := fitName(name)
		for n := 2; fit != name && (namedBy[fit] != nil || d.hasMember(fit)); n++ {
			fit = fmt.Sprint(fitName(name), "-", n)
		}
		if renamed[name] = fit; fit != name {
			d.note(namedBy[name], "no member can be named %q, so it is %s here", name, fit)
		}
		d.Federation.Members = append(d.Federation.Members, memberFrom(fit, described[name]))
	}
	for _, o := range pasted {
		clusterref.Rewrite(o.Object, func(name string) string { return renamed[name] })
	}
	for n := 1; len(d.Federation.Members) < fewestMembers; n++ {
		if name := fmt.Sprint("member", n); !d.hasMember(name) {
			d.Federation.Members = append(d.Federation.Members, scenarios.Member{Name: name})
			d.Notes = append(d.Notes, fmt.Sprintf("added the member %s, to have two", name))
		}
	}
}

func (d *Draft) hasMember(name string) bool {
	return slices.ContainsFunc(d.Federation.Members, func(m scenarios.Member) bool { return m.Name == name })
}

// fitName returns a valid name as it is. Others leave room for a number.
func fitName(name string) string {
	fit := strings.Trim(unfitForAName.ReplaceAllString(strings.ToLower(name), "-"), "-")
	switch {
	case fit == "karmada" || fit == "members":
		return "member-" + fit
	case fit == name && len(fit) <= maxMemberName:
		return cmp.Or(fit, "member")
	}
	return cmp.Or(strings.TrimRight(fit[:min(len(fit), maxMemberName-8)], "-"), "member")
}

// memberFrom takes from a Cluster what placement can depend on, and never its address or credentials.
func memberFrom(name string, cluster *Object) scenarios.Member {
	member := scenarios.Member{Name: name}
	if cluster == nil {
		return member
	}
	if cluster.text("spec", "syncMode") == "Pull" {
		member.Mode = "pull"
	}
	member.Provider, member.Region = cluster.text("spec", "provider"), cluster.text("spec", "region")
	zones, _ := valueAt(cluster.Object, "spec", "zones").([]any)
	for _, zone := range zones {
		member.Zones = append(member.Zones, fmt.Sprint(zone))
	}
	for key, value := range labelsAt(cluster.Object, "metadata", "labels") {
		if len(content.IsLabelKey(key))+len(content.IsLabelValue(value)) == 0 && !systemKey.MatchString(key) {
			member.Labels = labels.Merge(member.Labels, labels.Set{key: value})
		}
	}
	return member
}

// labelMembers gives members the labels that policies look for, where none has them.
func (d *Draft) labelMembers() {
	members, next := d.Federation.Members, 0
	for _, o := range d.Objects {
		if !o.isPropagationPolicy() {
			continue
		}
		placement := mapAt(o.Object, "spec", "placement")
		for _, affinity := range append(mapsAt(placement, "clusterAffinities"), mapAt(placement, "clusterAffinity")) {
			selector := selectorOf(mapAt(affinity, "labelSelector"))
			wanted := labelsThatSatisfy(selector)
			if len(wanted) == 0 || slices.ContainsFunc(members, func(m scenarios.Member) bool { return selector.Matches(labels.Set(m.Labels)) }) {
				continue
			}
			for range members {
				member := &members[next%len(members)]
				if next++; !labels.Conflicts(member.Labels, wanted) {
					member.Labels = labels.Merge(member.Labels, wanted)
					d.note(o, "labelled %s with %s, which %s looks for", member.Name, wanted, o)
					break
				}
			}
		}
	}
}

func labelsThatSatisfy(selector labels.Selector) labels.Set {
	wanted := labels.Set{}
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		switch requirement.Operator() {
		case selection.Equals, selection.In:
			wanted[requirement.Key()] = requirement.ValuesUnsorted()[0]
		case selection.Exists:
			wanted[requirement.Key()] = "true"
		}
	}
	return wanted
}

// findGates turns on the feature gates without which Karmada would ignore an object or a field.
func (d *Draft) findGates() {
	for _, o := range slices.Concat(d.Objects, d.Updates) {
		spec := mapAt(o.Object, "spec")
		policyHas := func(path ...string) bool { return o.isPropagationPolicy() && valueAt(spec, path...) != nil }
		for gate, needed := range map[string]bool{
			"MultiClusterService":         o.is(networkingGroup, "MultiClusterService"),
			"Failover":                    o.is(policyGroup, "ClusterTaintPolicy") || policyHas("failover"),
			"StatefulFailoverInjection":   policyHas("failover", "application", "statePreservation") || policyHas("failover", "cluster", "statePreservation"),
			"PropagationPolicyPreemption": o.isPropagationPolicy() && text(spec, "preemption") == "Always",
			"PriorityBasedScheduling":     policyHas("schedulePriority"),
			"WorkloadAffinity":            policyHas("placement", "workloadAffinity"),
		} {
			if needed {
				if d.Federation.FeatureGates == nil {
					d.Federation.FeatureGates = map[string]bool{}
				}
				d.Federation.FeatureGates[gate] = true
			}
		}
		if o.is(networkingGroup, "MultiClusterService") && (spec["serviceProvisionClusters"] != nil || spec["serviceConsumptionClusters"] != nil) {
			d.note(o, "Karmada v1.9.0 and v1.18.2 accept serviceProvisionClusters and serviceConsumptionClusters and ignore them: "+
				"without providerClusters and consumerClusters, every member provides and consumes")
		}
	}
}
