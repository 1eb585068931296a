package scenarios

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fedrig/fedrig/internal/celexpr"
	"github.com/fedrig/fedrig/internal/yamlfile"
)

var (
	churnRules = []string{"recreate", "flap", "reorder", "fight", "loop", "outage", "reschedule", "rejected", "change"}
	operations = []string{
		"InterpretReplica", "InterpretComponent", "ReviseReplica", "InterpretStatus", "Prune", "Retain",
		"AggregateStatus", "InterpretHealth", "InterpretDependency",
	}
	// A scenario's folder of results lies beside these.
	reportFiles = []string{"result.json", "junit.xml", "report.html", "summary.md"}
	folderName  = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]*$`)
	scopeKind   = regexp.MustCompile(`^(karmada/)?[A-Z][A-Za-z0-9]*(\.[a-z0-9.-]+)?$`)
)

const maxNameBytes = 200

// scenario normalises and checks a scenario that was decoded without a fault.
func (l *loader) scenario(s *Scenario) {
	l.oneOf(l.at(&s.APIVersion), "apiVersion", s.APIVersion, apiVersion)
	l.oneOf(l.at(&s.Kind), "kind", s.Kind, scenarioKind)
	name, at := s.Metadata.Name, l.at(&s.Metadata.Name)
	l.origin.positions["name"] = at.String()
	if !folderName.MatchString(name) || len(name) > maxNameBytes {
		l.fail(at, "the name %q is also a folder's: start it with a letter or digit, use only those and . _ -, and at most %d bytes", name, maxNameBytes)
	} else if slices.Contains(reportFiles, strings.ToLower(name)) {
		l.fail(at, "the name %q is that of a report", name)
	}
	l.labels(&s.Metadata.Labels)

	spec := &s.Spec
	l.ranges(&spec.Requires.Karmada, &spec.Requires.Kubernetes)
	if backend := &spec.Requires.Backend; *backend != "" {
		l.oneOf(l.at(backend), "backend", *backend, "fake", "kind")
	}
	l.federation(&spec.Federation)
	l.interpreters(spec.Interpreters)
	l.scope(spec.Churn.Kinds, spec.Churn.Allow)
	names := l.steps(spec)
	for i := range spec.KnownIssues {
		l.knownIssue(&spec.KnownIssues[i], names)
	}
}

func (l *loader) labels(labels *map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(*labels)) {
		l.label(l.keyAt(labels, key), key, (*labels)[key])
	}
}

func (l *loader) label(at yamlfile.Position, key, value string) {
	l.valid(at, "label", key, content.IsLabelKey)
	l.valid(at, "label value", value, content.IsLabelValue)
}

func (l *loader) ranges(ranges ...*Range) {
	for _, r := range ranges {
		if _, err := r.constraints(); *r != "" && err != nil {
			l.fail(l.at(r), "%v", err)
		}
	}
}

func (l *loader) interpreters(interpreters []Interpreter) {
	served := map[string]bool{}
	for i := range interpreters {
		interpreter := &interpreters[i]
		l.origin.positions[fmt.Sprint("interpreters/", i)] = l.at(interpreter).String()
		if _, err := schema.ParseGroupVersion(interpreter.APIVersion); err != nil {
			l.fail(l.at(&interpreter.APIVersion), "invalid apiVersion %q", interpreter.APIVersion)
		}
		for _, operation := range slices.Sorted(maps.Keys(interpreter.Operations)) {
			at := l.keyAt(&interpreter.Operations, operation)
			if !l.oneOf(at, "operation", operation, operations...) {
				continue
			}
			id := interpreter.APIVersion + " " + interpreter.Kind + " " + operation
			if served[id] {
				l.fail(at, "an earlier interpreter already serves %s for this kind", operation)
			}
			served[id] = true
			if _, err := celexpr.Response(interpreter.Operations[operation]); err != nil {
				l.fail(at, "%s: %v", operation, err)
			}
		}
	}
}

func (l *loader) scope(kinds []string, allow []Allow) {
	for i := range kinds {
		l.scopeKind(&kinds[i])
	}
	for i := range allow {
		a := &allow[i]
		if a.Rule == "crash" {
			l.fail(l.at(&a.Rule), "a crash always fails; to expect one, use knownIssues")
		} else if a.Rule != "" {
			l.oneOf(l.at(&a.Rule), "rule", a.Rule, churnRules...)
		}
		if a.Kind != "" {
			l.scopeKind(&a.Kind)
		}
		if a.Field != "" {
			l.pointer(l.at(&a.Field), a.Field)
		}
		if strings.TrimSpace(a.Reason) == "" {
			l.fail(l.at(a), "an item of allow needs reason")
		}
	}
}

func (l *loader) scopeKind(kind *string) {
	if !scopeKind.MatchString(*kind) {
		l.fail(l.at(kind), "invalid kind %q; write Kind, Kind.group or karmada/Kind, such as EndpointSlice", *kind)
		return
	}
	name, group, hasGroup := strings.Cut(strings.TrimPrefix(*kind, controlPlane+"/"), ".")
	if kinds := builtinKindsByGroup()[group]; hasGroup && kinds != nil {
		l.oneOf(l.at(kind), "kind", name, kinds...)
	}
}

func (l *loader) pointer(at yamlfile.Position, field string) bool {
	valid := strings.HasPrefix(field, "/")
	if !valid {
		l.fail(at, "the field %q must be a JSON Pointer, such as /spec/ports", field)
	}
	return valid
}

func (l *loader) knownIssue(issue *KnownIssue, stepNames []string) {
	l.ranges(&issue.Karmada, &issue.Kubernetes)
	for i, rule := range issue.Rules {
		l.oneOf(l.at(&issue.Rules[i]), "rule", rule, slices.Concat(churnRules, []string{"crash", "assert"})...)
	}
	number := regexp.MustCompile(`^\d+`)
	isIteration := func(name string) bool {
		before, _, ok := strings.Cut(name, iterationPlaceholder)
		rest, same := strings.CutPrefix(issue.Step, before)
		return ok && same && strings.ReplaceAll(name, iterationPlaceholder, number.FindString(rest)) == issue.Step
	}
	if strings.Contains(issue.Step, iterationPlaceholder) {
		l.fail(l.at(&issue.Step), "%s has no value here; name the repeat, or one round of the step", iterationPlaceholder)
	} else if issue.Step != "" && !slices.ContainsFunc(stepNames, isIteration) {
		l.oneOf(l.at(&issue.Step), "step", issue.Step, stepNames...)
	}
}
