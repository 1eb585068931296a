package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// These scenarios are only loaded: nothing here starts or dials anything.
func TestCheckUntrusted(t *testing.T) {
	object := func(apiVersion, kind, body string) string {
		return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: a}, %s}", apiVersion, kind, body)
	}
	webhook := func(client string) string {
		return object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "webhooks: [{clientConfig: "+client+"}]")
	}
	cluster := func(spec string) string { return object("cluster.karmada.io/v1alpha1", "Cluster", "spec: "+spec) }
	work := func(manifest string) string {
		return object("work.karmada.io/v1alpha1", "Work", "spec: {workload: {manifests: ["+manifest+"]}}")
	}
	override := func(plaintext string) string {
		return object("policy.karmada.io/v1alpha1", "OverridePolicy", "spec: {overrideRules: [{overriders: {plaintext: ["+plaintext+"]}}]}")
	}
	apply := func(object string) string { return "apply: {resource: " + object + "}" }
	patch := func(object, op string) string { return "patch: {resource: " + object + ", json: [" + op + "]}" }
	remote, local := webhook("{url: 'https://example.com'}"), webhook("{url: 'https://127.0.0.1:1/a'}")
	const plaintext = "/spec/overrideRules/0/overriders/plaintext/0"

	for step, refused := range map[string]bool{
		"quiet: {steps: [script: 'true']}":   true,
		apply(remote):                        true,
		apply(local):                         false,
		"assert: {resource: " + remote + "}": false,
		apply(webhook("{url: 'https://localhost@example.com'}")):       true,
		apply(webhook("{url: 'https://localhost${NAMESPACE}'}")):       true,
		apply(webhook("{service: {name: a}}")):                         true,
		apply("{apiVersion: v1, kind: List, items: [" + remote + "]}"): true,
		apply(work(remote)):    true,
		apply(work(configMap)): false,
		apply(object("apiregistration.k8s.io/v1", "APIService", "spec: {service: {name: a}}")):                               true,
		apply(cluster("{apiEndpoint: 'https://[::1]:1'}")):                                                                   false,
		"patch: {resource: " + cluster("{proxyURL: 'http://example.com'}") + "}":                                             true,
		patch(cluster("{}"), "{op: add, path: /spec, value: {apiEndpoint: a.io}}"):                                           true,
		patch(cluster("{}"), "{op: copy, from: /a, path: /spec/apiEndpoint}"):                                                true,
		patch(cluster("{}"), "{op: add, path: /spec/region, value: a}"):                                                      false,
		patch(work(""), "{op: add, path: /spec/workload/manifests/0/kind, value: A}"):                                        true,
		apply(override("{path: /webhooks/0/clientConfig/url, value: 'https://example.com'}")):                                true,
		apply(override("{path: /kind, value: APIService}")):                                                                  true,
		apply(override("{path: /spec/replicas, value: 2}")):                                                                  false,
		patch(override(""), "{op: replace, path: "+plaintext+"/value, value: 3}"):                                            false,
		patch(override(""), "{op: replace, path: "+plaintext+"/path, value: /kind}"):                                         true,
		apply(object("v1", "Service", "spec: {type: ExternalName, externalName: example.com}")):                              false,
		apply("{apiVersion: v1, kind: Service, metadata: {name: a, namespace: karmada-system}, spec: {externalName: a.io}}"): true,
	} {
		s, err := Parse("s.yaml", []byte(document("s", step)))
		must(t, err)
		if err := s.CheckUntrusted(); (err != nil) != refused || refused && !strings.HasPrefix(err.Error(), "s.yaml:6: ") {
			t.Errorf("%s\ngave %v", step, err)
		}
	}
	for _, line := range []string{
		"federation: {crds: [" + object("apiextensions.k8s.io/v1", "CustomResourceDefinition",
			"spec: {conversion: {webhook: {clientConfig: {url: 'https://example.com'}}}}") + "]}",
		"federation: {overrides: [{karmada: '<2', args: {karmada-scheduler: [--enable-scheduler-estimator]}}]}",
		"federation: {args: {karmada-scheduler: ['--sink=https://example.com']}}",
	} {
		s, err := Parse("s.yaml", []byte(document("s", "stir: {}", line)))
		must(t, err)
		wantError(t, s.CheckUntrusted(), "s.yaml:7: ")
	}
}

func TestFilesOutsideTheFolder(t *testing.T) {
	root := folderWith(t, map[string]string{
		"good.yaml":      configMap,
		"duplicate.yaml": "hunter2: a\nhunter2: b",
		"field.yaml":     "{apiVersion: v1, kind: Pod, hunter2: a}",
		"in/sub/c.yaml":  configMap,
	})
	must(t, os.Symlink(root, filepath.Join(root, "in", "link")))
	load := func(reference string) (*Scenario, error) {
		path := filepath.Join(root, "in", "s.yaml")
		must(t, os.WriteFile(path, []byte(document("s", fmt.Sprintf("apply: {file: %q}", reference))), 0o600))
		return Load(path)
	}
	for _, reference := range []string{"../good.yaml", "link/good.yaml", filepath.Join(root, "good.yaml")} {
		s, err := load(reference)
		must(t, err)
		wantError(t, s.CheckUntrusted(), "s.yaml:6: the file")
	}
	s, err := load("../in/sub/c.yaml")
	must(t, err)
	must(t, s.CheckUntrusted())
	for _, reference := range []string{"../duplicate.yaml", "link/field.yaml"} {
		if _, err := load(reference); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", reference, err)
		}
	}
	_, err = load("sub")
	wantError(t, err, "not a regular file")
}
