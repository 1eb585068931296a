package harness

import (
	"bytes"
	"fmt"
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
		options.Keep = onlyIn(namespacesOf(scenario, s.Namespace()))
	}
	return options, nil
}

// onlyIn keeps other people's objects on a shared federation out of the recording and the verdict.
func onlyIn(namespaces map[string]bool) func(recording.Ref, []byte) bool {
	return func(ref recording.Ref, object []byte) bool {
		if ref.Kind != "Work" {
			return ref.Namespace == "" || namespaces[ref.Namespace]
		}
		for namespace := range namespaces {
			if !strings.HasPrefix(namespace, "karmada-es-") && bytes.Contains(object, fmt.Appendf(nil, `"namespace":%q`, namespace)) {
				return true
			}
		}
		return false
	}
}

// namespacesOf returns the namespaces that a scenario writes to.
func namespacesOf(scenario *scenarios.Scenario, own string) map[string]bool {
	namespaces := map[string]bool{own: true}
	scenarios.Walk(scenario.Spec.Steps, func(step *scenarios.Step) {
		expanded := step.Expand(own, 0)
		writes := []*scenarios.Write{expanded.Apply, expanded.Create, expanded.Replace}
		if expanded.Patch != nil {
			writes = append(writes, &expanded.Patch.Write)
		}
		if expanded.Delete != nil {
			writes = append(writes, &expanded.Delete.Write)
		}
		for _, write := range writes {
			if write != nil {
				for _, object := range write.Resources {
					namespaces[(&unstructured.Unstructured{Object: object}).GetNamespace()] = true
				}
			}
		}
	})
	delete(namespaces, "")
	return namespaces
}
