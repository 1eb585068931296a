package scenarios

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/fedrig/fedrig/internal/celexpr"
	"github.com/fedrig/fedrig/internal/yamlfile"
)

// stepChecker checks steps at one depth of repeat.
type stepChecker struct {
	*loader
	spec *Spec
	// times is how often each step runs.
	times int
	// sample fills in the placeholders with values like those of a run.
	sample func(string) string
	run    *int
}

const sampleNamespace = "namespace"

// steps normalises and checks all steps, and returns their names.
func (l *loader) steps(spec *Spec) []string {
	var names []string
	first := map[string]yamlfile.Position{}
	Walk(spec.Steps, func(step *Step) {
		step.Position = l.at(step).String()
		if step.Assert != nil && step.Assert.Save != "" {
			l.savedNames = append(l.savedNames, step.Assert.Save)
		}
		if at, taken := first[step.Name]; taken {
			l.fail(l.at(&step.Name), "the step on line %d is also named %q", at.Line, step.Name)
		} else if step.Name != "" {
			first[step.Name] = l.at(&step.Name)
			names = append(names, step.Name)
		}
	})
	stepChecker{loader: l, spec: spec, times: 1, sample: placeholders(sampleNamespace, 0), run: new(0)}.all(spec.Steps)
	return names
}

func (c stepChecker) all(steps []Step) {
	for i := range steps {
		step := &steps[i]
		if *c.run > maxStepsRun {
			return
		}
		if *c.run += c.times; *c.run > maxStepsRun {
			c.fail(c.at(step), "with its repeats, the scenario runs more than the limit of %d steps", maxStepsRun)
			return
		}
		switch verbs := step.verbs(); len(verbs) {
		case 0:
			c.fail(c.at(step), "a step needs a verb with its value, such as apply or assert")
		case 1:
			c.step(step)
		default:
			c.fail(c.at(step), "a step has one verb, and this one has %s; start each with a dash", strings.Join(verbs, " and "))
		}
	}
}

func (c stepChecker) step(s *Step) {
	switch {
	case s.write() != nil:
		c.writeStep(s)
	case s.Assert != nil:
		c.assert(s.Assert)
	case s.Node != nil:
		c.nodeChange(s.Node)
	case s.Pod != nil:
		c.podChange(s.Pod)
	case s.Member != nil:
		c.memberName(c.at(&s.Member.Name), s.Member.Name)
		if !c.marks(&s.Member.Marks) {
			c.fail(c.at(s.Member), "member needs taint, untaint or labels")
		}
	case s.Quiet != nil:
		c.clusters(&s.Quiet.Cluster, controlPlane)
		c.scope(s.Quiet.Kinds, s.Quiet.Allow)
		c.all(s.Quiet.Steps)
		Walk(s.Quiet.Steps, func(inner *Step) {
			if inner.Quiet != nil {
				c.fail(c.at(inner), "a quiet cannot stand inside another, since each is one stretch")
			}
		})
	case s.Stir != nil:
		for i, word := range s.Stir.With {
			c.oneOf(c.at(&s.Stir.With[i]), "stir", word, "clusters", "nodes", "reapply", "replace", "restart")
		}
		c.timesInRange(&s.Stir.Times)
	case s.Repeat != nil:
		if c.timesInRange(&s.Repeat.Times) {
			c.times *= s.Repeat.Times
			c.sample = placeholders(sampleNamespace, 1)
			c.all(s.Repeat.Steps)
		}
	}
	for _, member := range []*string{&s.Join, &s.Unjoin, &s.Disconnect, &s.Reconnect} {
		if *member != "" {
			c.memberName(c.at(member), *member)
		}
	}
	for _, component := range []*string{&s.Stop, &s.Start, &s.Restart} {
		if *component != "" {
			c.component(c.at(component), *component)
		}
	}
}

func (c stepChecker) timesInRange(times *int) bool {
	if c.nodes[times] != nil && (*times < 1 || *times > maxTimes) {
		c.fail(c.at(times), "times must be from 1 to the limit of %d", maxTimes)
		return false
	}
	return true
}

// varies reports whether a name is known only while the step runs.
func (c stepChecker) varies(name string) bool { return c.sample(name) != name }

func (c stepChecker) memberName(at yamlfile.Position, name string) {
	if !c.varies(name) {
		c.oneOf(at, "member", name, c.members...)
	}
}

func (c stepChecker) clusters(clusters *Clusters, others ...string) {
	for i, name := range *clusters {
		if !c.varies(name) {
			c.oneOf(c.at(&(*clusters)[i], clusters), "cluster", name, slices.Concat(c.members, others, []string{allMembers})...)
		}
	}
}

func (c stepChecker) component(at yamlfile.Position, name string) {
	member, program, ofMember := strings.Cut(name, "/")
	switch {
	case ofMember:
		c.memberName(at, member)
		c.oneOf(at, "component of a member", program, memberComponents...)
		i := slices.Index(c.members, member)
		if program == "karmada-agent" && i >= 0 && c.spec.Federation.Members[i].Mode != "pull" {
			c.fail(at, "%s runs no karmada-agent; that needs mode: pull", member)
		}
	case slices.Contains(memberComponents, name):
		c.fail(at, "%s belongs to a member; write MEMBER/%s", name, name)
	case name == "karmada-scheduler-estimator":
		c.fail(at, "the estimators cannot be stopped or started")
	default:
		c.oneOf(at, "component", name, slices.Concat(karmadaComponents, c.spec.Federation.Components)...)
	}
}

func (c stepChecker) selector(selector *string) {
	if _, err := labels.Parse(c.sample(*selector)); err != nil {
		c.fail(c.at(selector), "invalid selector %q: %v", *selector, err)
	}
}

// marks reports whether there are any.
func (c stepChecker) marks(m *Marks) bool {
	c.taints(m.Taint, c.sample)
	for i, key := range m.Untaint {
		c.valid(c.at(&m.Untaint[i]), "taint key", c.sample(key), content.IsLabelKey)
	}
	for _, key := range slices.Sorted(maps.Keys(m.Labels)) {
		value := ""
		if m.Labels[key] != nil {
			value = c.sample(*m.Labels[key])
		}
		c.label(c.keyAt(&m.Labels, key), key, value)
	}
	return len(m.Taint)+len(m.Untaint)+len(m.Labels) > 0
}

func (c stepChecker) nodeChange(n *NodeChange) {
	c.clusters(&n.Cluster)
	if !c.marks(&n.Marks) && n.Ready == nil {
		c.fail(c.at(n), "node needs taint, untaint, labels or ready")
	}
}

func (c stepChecker) podChange(p *PodChange) {
	c.clusters(&p.Cluster)
	c.selector(&p.Selector)
	if p.Name == "" && strings.TrimSpace(p.Selector) == "" {
		c.fail(c.at(p), "pod needs a name or a selector")
	}
	if p.Phase != "" {
		c.oneOf(c.at(&p.Phase), "phase", p.Phase, "Running", "Succeeded", "Failed")
	} else if p.Ready == nil {
		c.fail(c.at(p), "pod needs ready or phase")
	}
}

func (c stepChecker) writeStep(s *Step) {
	write, verb := s.write(), s.Verb()
	var selector *string
	switch {
	case s.Patch != nil:
		selector = &s.Patch.Selector
		c.jsonPatch(s.Patch)
	case s.Delete != nil:
		selector = &s.Delete.Selector
	}
	if selector != nil {
		c.selector(selector)
	}
	for _, object := range c.objects(&write.Objects, s) {
		if object.TextAt("apiVersion") == apiVersion {
			c.fail(object.At, "objects of %s cannot be written", apiVersion)
		}
		if write.ExpectError == "" {
			c.builtinObject(object)
		}
		switch {
		case object.TextAt("metadata", "name") != "":
		case selector != nil:
			if strings.TrimSpace(*selector) == "" {
				c.fail(object.At, "%s needs metadata.name or a selector", verb)
			}
		case write.ExpectError == "" && (s.Create == nil || object.TextAt("metadata", "generateName") == ""):
			c.fail(object.At, "%s needs metadata.name", verb)
		}
	}
}

func (c stepChecker) jsonPatch(p *Patch) {
	if p.Subresource != "" {
		c.oneOf(c.at(&p.Subresource), "subresource", p.Subresource, "status", "scale")
	}
	if node := c.nodes[&p.JSON]; node != nil && len(p.JSON) == 0 {
		c.fail(node.At, "json has no operation")
	}
	for i := range p.JSON {
		node := c.nodes[&p.JSON[i]]
		for _, field := range node.Fields {
			c.oneOf(field.At, "key of a JSON Patch operation", field.Key, "op", "path", "value", "from")
		}
		op, needs := node.TextAt("op"), []string{"path"}
		c.oneOf(node.At, "op", op, "add", "remove", "replace", "move", "copy", "test")
		switch op {
		case "add", "replace", "test":
			needs = append(needs, "value")
		case "move", "copy":
			needs = append(needs, "from")
		}
		for _, key := range needs {
			if node.Get(key) == nil {
				c.fail(node.At, "the operation needs %s", key)
			} else if key != "value" && node.TextAt(key) != "" {
				c.pointer(node.At, node.TextAt(key))
			}
		}
	}
}

// savedUse finds saved.NAME where it is neither a field of something else nor the start of a string.
var savedUse = regexp.MustCompile(`(?:^|[\s(\[!,=])saved\.(\w+)\b(?:[^(]|$)`)

func (c stepChecker) assert(a *Assert) {
	for _, pattern := range c.objects(&a.Objects, a) {
		c.builtinObject(pattern)
		if pattern.TextAt("apiVersion") != apiVersion {
			continue
		}
		if c.oneOf(pattern.At, "kind", pattern.TextAt("kind"), interpreterCallKind) && len(c.spec.Interpreters) == 0 {
			c.fail(pattern.At, "there is no %s without spec.interpreters", interpreterCallKind)
		}
	}
	c.selector(&a.Selector)
	if a.Count != nil && *a.Count < 0 {
		c.fail(c.at(&a.Count), "count cannot be negative")
	}
	for i, field := range a.Exact {
		inPattern := func(pattern Object) bool { return reaches(pattern, splitPointer(field)) }
		if at := c.at(&a.Exact[i]); c.pointer(at, field) && len(a.Resources) > 0 && !slices.ContainsFunc(a.Resources, inPattern) {
			c.fail(at, "exact names %q, and the pattern has no list or map there", field)
		}
	}
	if a.CEL == "" {
		return
	}
	if _, err := celexpr.Condition(c.sample(a.CEL)); err != nil {
		c.fail(c.at(&a.CEL), "cel: %v", err)
	}
	if !slices.ContainsFunc(c.savedNames, func(name string) bool { return strings.Contains(name, "${") }) {
		for _, use := range savedUse.FindAllStringSubmatch(c.sample(a.CEL), -1) {
			c.oneOf(c.at(&a.CEL), "saved name", use[1], c.savedNames...)
		}
	}
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

func splitPointer(pointer string) []string {
	segments := strings.Split(strings.TrimSuffix(pointer, "/"), "/")[1:]
	for i, segment := range segments {
		segments[i] = unescapePointer.Replace(segment)
	}
	return segments
}

// reaches reports whether a path can lead to a list or a map. The segment for a list's item may be
// anything, or left out.
func reaches(value any, path []string) bool {
	switch value := value.(type) {
	case Object:
		return len(path) == 0 || reaches(value[path[0]], path[1:])
	case []any:
		return len(path) == 0 || slices.ContainsFunc(value, func(item any) bool {
			_, isMap := item.(Object)
			return reaches(item, path[1:]) || isMap && reaches(item, path)
		})
	}
	return false
}
