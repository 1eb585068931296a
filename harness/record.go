package harness

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/harness/internal/steps"
	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/recorder"
	"github.com/fedrig/fedrig/scenarios"
)

// headerOf puts into a recording what the judge needs of its scenario.
func headerOf(scenario *scenarios.Scenario, release fakeclusters.Release, namespace string) recording.Header {
	header := recording.Header{
		Name: scenario.Metadata.Name, Karmada: release.Karmada, Kubernetes: release.Kubernetes, Backend: string(release.Backend),
		Namespace: namespace, Kinds: scenario.Spec.Churn.Kinds, Allow: steps.Allowances(scenario.Spec.Churn.Allow),
	}
	if len(header.Kinds) == 0 {
		header.Kinds = recording.DefaultKinds()
	}
	for i := range header.Allow {
		header.Allow[i].Name = strings.ReplaceAll(header.Allow[i].Name, "${NAMESPACE}", namespace)
	}
	for _, issue := range scenario.Spec.KnownIssues {
		if issue.Karmada.Contains(release.Karmada) && issue.Kubernetes.Contains(release.Kubernetes) {
			step := strings.ReplaceAll(issue.Step, "${NAMESPACE}", namespace)
			header.KnownIssues = append(header.KnownIssues, recording.KnownIssue{Step: step, Rules: issue.Rules, Link: issue.Link})
		}
	}
	if release.Backend != fakeclusters.Fake {
		header.Notes = append(header.Notes, "Rest is judged by 2 s of silence, since not every controller's queues can be read.")
	}
	return header
}

func (s *Session) recorderOptions(scenario *scenarios.Scenario) (recorder.Options, error) {
	backend := s.Release().Backend
	options := recorder.Options{OneEtcd: backend == fakeclusters.Fake, Redactor: s.redactor, Emit: s.ledger.Add}
	for _, name := range append([]string{fakeclusters.ControlPlane}, s.Members()...) {
		config, err := s.Config(name)
		if err != nil {
			return options, err
		}
		options.Sources = append(options.Sources, recorder.Source{Name: name, Config: config, AuditLogs: s.AuditLogs(name)})
	}
	if backend == fakeclusters.Existing {
		// Other people's objects stay out of the recording and the verdict.
		options.Keep = recorder.OnlyIn(namespacesOf(scenario.Spec.Steps, s.Namespace(), 0))
	}
	return options, nil
}

// namespacesOf returns the namespaces that steps write to, in every round of a repeat.
func namespacesOf(block []scenarios.Step, own string, iteration int) []string {
	namespaces := []string{own}
	for _, step := range block {
		for _, content := range steps.Written(step.Expand(own, iteration)) {
			object := unstructured.Unstructured{Object: content}
			if object.GetKind() == "Namespace" {
				namespaces = append(namespaces, object.GetName())
			}
			namespaces = append(namespaces, cmp.Or(object.GetNamespace(), own))
		}
		if step.Quiet != nil {
			namespaces = append(namespaces, namespacesOf(step.Quiet.Steps, own, iteration)...)
		}
		for round := 1; step.Repeat != nil && round <= step.Repeat.Times; round++ {
			namespaces = append(namespaces, namespacesOf(step.Repeat.Steps, own, round)...)
		}
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}
