package scenarios

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}"

// document returns a scenario whose step is on line 6, and whose further keys start on line 7.
func document(name, step string, more ...string) string {
	text := "apiVersion: fedrig/v1\nkind: Scenario\nmetadata: {name: " + name + "}\nspec:\n  steps:\n    - " + step + "\n"
	for _, line := range more {
		text += "  " + line + "\n"
	}
	return text
}

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range files {
		path := filepath.Join(folder, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return folder
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func everything(t *testing.T) *Scenario {
	t.Helper()
	s, err := Load("testdata/everything.yaml")
	must(t, err)
	return s
}

func TestLoadNormalises(t *testing.T) {
	s := everything(t)
	members := s.Spec.Federation.Members
	wantEqual(t, s.Spec.Requires.Kubernetes, "1.30")
	wantEqual(t, members[0].Nodes, Nodes{})
	wantEqual(t, members[1].Nodes, Nodes{{
		Name: "big", Capacity: Capacity{"cpu": "4", "memory": "8Gi"},
		Taints: []Taint{{"a", "b", "NoSchedule"}, {"c", "", "NoExecute"}, {"d", "", "PreferNoSchedule"}},
	}})
	wantEqual(t, members[2].Nodes, Nodes{{Name: "node-0"}, {Name: "node-1"}, {Name: "node-2"}})
	wantEqual(t, len(s.Spec.Steps[1].Create.Resources), 2)
	wantEqual(t, s.Spec.Steps[0].Position, "testdata/everything.yaml:36")
	wantEqual(t, s.Spec.Steps[0].Settle, SettleNever)
	var verbs []string
	Walk(s.Spec.Steps, func(step *Step) { verbs = append(verbs, step.Verb()) })
	wantEqual(t, strings.Join(verbs, " "), "apply create replace patch delete node pod member join disconnect reconnect "+
		"stop start restart unjoin settle sleep script repeat assert quiet stir stir")
}

func TestFaultsNameLineAndCause(t *testing.T) {
	steps := map[string]string{
		"aply: {}":                              `unknown key "aply" in an item of steps; did you mean "apply"?`,
		"name: idle":                            "a step needs a verb",
		"quiet: {steps: [{quiet: {}}]}":         "a quiet cannot stand inside another",
		"stop: karmada-scheduler-estimator":     "the estimators cannot be stopped",
		"{sleep: 1s, stir: {}}":                 "a step has one verb, and this one has stir and sleep",
		"sleep: 5":                              "sleep must be a duration with a unit",
		"join: membr1":                          `unknown member "membr1"; did you mean "member1"?`,
		"stop: member1/karmada-agent":           "member1 runs no karmada-agent",
		"stop: karmada-schedular":               `unknown component "karmada-schedular"; did you mean`,
		"stir: {with: [node]}":                  `unknown stir "node"; did you mean "nodes"?`,
		"repeat: {times: 0, steps: [stir: {}]}": "times must be from 1",
		"repeat: {times: 9999, steps: [repeat: {times: 9999, steps: [stir: {}]}]}": "with its repeats",
		"quiet: {allow: [{rule: flap}]}":                                           "an item of allow needs reason",
		"quiet: {kinds: [service]}":                                                "invalid kind",
		"member: {name: member1, taint: [a=b]}":                                    `the taint "a" needs an effect`,
		"node: {cluster: karmada, name: a, ready: true}":                           `unknown cluster "karmada"`,
		"apply: {file: a.yaml}":                                                    `cannot read "a.yaml"`,
		"apply: {}":                                                                "the step needs an object",
		"delete: {resource: {apiVersion: v1, kind: Pod}}":                          "delete needs metadata.name or a selector",
		"assert: {resource: {apiVersion: v1, kind: Servce}}":                       `unknown kind "Servce" in v1; did you mean "Service"?`,
		"assert: {resource: {apiVersion: v1, kind: Deployment}}":                   `there is no Deployment in "v1"; it is in apps/v1`,
		"assert: {resource: {apiVersion: v1, kind: Pod, spec: {nodName: null}}}":   `unknown field "nodName" in Pod.spec; did you mean "nodeName"?`,
		"assert: {resource: {apiVersion: v1, kind: Pod, status: {phase: True}}}":   "Pod.status.phase is text",
		"assert: {resource: " + configMap + ", selector: 'a in'}":                  "invalid selector",
		"assert: {resource: " + configMap + ", cel: size(objcts) > 0}":             "cel: undeclared reference to 'objcts'",
		"assert: {resource: " + configMap + ", cel: saved.a == objects}":           `unknown saved name "a"`,
		"assert: {resource: " + configMap + ", exact: [/dat]}":                     `exact names "/dat"`,
		"patch: {resource: " + configMap + ", json: [{op: add, path: /a}]}":        "the operation needs value",
	}
	for step, cause := range steps {
		_, err := Parse("s.yaml", []byte(document("s", step)))
		wantError(t, err, "s.yaml:6: "+cause)
	}
	others := map[string]string{
		"  - {name: a, sleep: 1s}":                                                      `the step on line 6 is also named "a"`,
		"knownIssues: [{step: b}]":                                                      `unknown step "b"`,
		"knownIssues: [{rules: [flop]}]":                                                `unknown rule "flop"; did you mean "flap"?`,
		"requires: {karmada: soon}":                                                     `"soon" is not a range`,
		"federation: {members: [{name: members}]}":                                      `the name "members" is reserved`,
		"federation: {members: [{name: a, nodes: 99999999}]}":                           "nodes must be a list, or a count",
		"federation: {args: {karmada-webhook: [--secure_port=1]}}":                      "fedrig owns --secure-port",
		"federation: {args: {karmada-webhook: [--feature-gates=A=true]}}":               "fedrig sets --feature-gates itself; use featureGates",
		"federation: {members: [{name: a, schedulerProfiles: [{extenders: []}]}]}":      `unknown key of a scheduler profile "extenders"`,
		"interpreters: [{apiVersion: a.io/v1, kind: A, operations: {Retain: '1 + 1'}}]": "Retain: the expression gives int",
	}
	for line, cause := range others {
		_, err := Parse("s.yaml", []byte(document("s", "{name: a, stir: {}}", line)))
		wantError(t, err, "s.yaml:7: "+cause)
	}
	_, err := Parse("s.yaml", []byte(document("../up", "stir: {}")))
	wantError(t, err, "s.yaml:3: the name")
}

func TestAWriteThatExpectsAnErrorMayBeInvalid(t *testing.T) {
	_, err := Parse("s.yaml", []byte(document("s", "apply: {resource: {apiVersion: v1, kind: Pod, spek: {}}, expectError: spek}")))
	must(t, err)
}

func TestLoadAllSearchesFolders(t *testing.T) {
	folder := folderWith(t, map[string]string{
		"a b/one.yaml":    document("one", "apply: {file: list.yaml}"),
		"a b/list.yaml":   "---\n" + configMap + "\n---\n{apiVersion: v1, kind: PodList, items: [{metadata: {name: p}}]}",
		"chart.yaml":      "{{ if .Values.a }}\n\tb: [",
		"custom.yaml":     "{apiVersion: example.com/v1, kind: Scenario}",
		"copy/two.YML":    document("two", "stir: {}"),
		"deep/er/two.yml": "# the same\n" + document("two", "stir: {}"),
	})
	all, err := LoadAll(folder)
	must(t, err)
	wantEqual(t, len(all), 2)
	wantEqual(t, all[0].Spec.Steps[0].Apply.Resources[1]["kind"], "Pod")

	good := document("s", "stir: {}")
	for _, typo := range [][2]string{{"Scenario", "Senario"}, {"fedrig/v1", "fedrig.io/v1"}, {"apiVersion", "apiversion"}, {"kind", "knd"}, {"  steps", "\tsteps"}} {
		_, err := LoadAll(folder, folderWith(t, map[string]string{"typo.yaml": strings.Replace(good, typo[0], typo[1], 1)}))
		wantError(t, err, "typo.yaml:")
	}
	_, err = LoadAll(folder, folderWith(t, map[string]string{"x.yaml": document("two", "sleep: 1s")}))
	wantError(t, err, `x.yaml:3: a different scenario is also named "two"`)
	_, err = LoadAll(t.TempDir())
	wantError(t, err, "no scenario in this folder")
}

func TestAnEmbeddedScenarioMayReadASiblingFolder(t *testing.T) {
	all, err := loadTree(fstest.MapFS{
		"suite/a/z.yaml":      {Data: []byte(document("z", "apply: {file: ../shared/c.yaml}"))},
		"suite/b/y.yaml":      {Data: []byte(document("b", "stir: {}"))},
		"suite/shared/c.yaml": {Data: []byte(configMap)},
	}, "suite")
	must(t, err)
	wantEqual(t, []string{all[0].Metadata.Name, all[1].Metadata.Name}, []string{"b", "z"})
	must(t, all[1].CheckUntrusted())
}

func TestBuiltinScenarios(t *testing.T) {
	all, err := Builtin()
	must(t, err)
	for _, s := range all {
		must(t, s.CheckUntrusted())
		survivesMarshal(t, s)
	}
	var found collection
	found.builtin = []*Scenario{everything(t)}
	found.addBuiltin("evrything", "unknown")
	_, err = found.result()
	wantError(t, err, `evrything: unknown; did you mean "everything"?`)
}

func survivesMarshal(t *testing.T, s *Scenario) {
	t.Helper()
	data, err := s.Marshal()
	must(t, err)
	again, err := Parse("again.yaml", data)
	if err != nil {
		t.Fatalf("%v\n%s", err, data)
	}
	for _, each := range []*Scenario{s, again} {
		Walk(each.Spec.Steps, func(step *Step) { step.Position = "" })
	}
	wantEqual(t, again.Metadata, s.Metadata)
	wantEqual(t, again.Spec, s.Spec)
}

func TestMarshalLeavesDefaultsOut(t *testing.T) {
	s, err := Parse("s.yaml", []byte(document("s", "stir: {}")))
	must(t, err)
	data, err := s.Marshal()
	must(t, err)
	wantEqual(t, string(data), document("s", "stir: {}"))
}

func TestMarshalKeepsAnyText(t *testing.T) {
	pieces := []string{" ", "\n", "\t", "\r", "a", "1", ".", "e", "-", "---", ":", "#", ",", "?", "{", "]", "'", "\"", "\\",
		"no", "~", "<<", "é", "\u0085", "\u2028", "\ufeff", "\x00", "|", "&", "!", "%"}
	r := rand.New(rand.NewPCG(1, 2))
	s, err := Parse("s.yaml", []byte(document("s", "apply: {resource: {apiVersion: a.io/v1, kind: A, metadata: {name: a}}}")))
	must(t, err)
	for range 2000 {
		var text string
		for range r.IntN(5) {
			text += pieces[r.IntN(len(pieces))]
		}
		s.Spec.Description = text
		s.Spec.Steps[0].Apply.Resources[0]["spec"] = []any{Object{text: text}, []any{text}, text}
		survivesMarshal(t, s)
	}
}

func FuzzParse(f *testing.F) {
	seed, err := os.ReadFile("testdata/everything.yaml")
	must(f, err)
	f.Add(seed)
	f.Add([]byte(document("s", `apply: {resource: {apiVersion: a.io/v1, kind: A, metadata: {name: a}, b: ["x y", 1.5, "z\n"]}}`)))
	f.Add([]byte(`{"apiVersion":"fedrig/v1","kind":"Scenario","metadata":{"name":"s"},"spec":{"steps":[{"script":"a"}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := Parse("f.yaml", data)
		if err != nil {
			wantError(t, err, "f.yaml:")
			return
		}
		if err := s.CheckUntrusted(); err != nil {
			wantError(t, err, "f.yaml:")
		}
		survivesMarshal(t, s)
	})
}

func TestScenariosInTheDocsLoad(t *testing.T) {
	pages, err := filepath.Glob("../docs/*.md")
	must(t, err)
	readme, err := filepath.Glob("../README.md")
	must(t, err)
	block, loaded := regexp.MustCompile("(?s)```yaml\n(.*?)```"), 0
	// A page may name a manifest that it does not show.
	anyManifest := func(name string) (file, error) {
		return file{name: name, data: []byte("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}}")}, nil
	}
	for _, page := range append(pages, readme...) {
		text, err := os.ReadFile(page)
		must(t, err)
		for _, match := range block.FindAllSubmatchIndex(text, -1) {
			body := string(text[match[2]:match[3]])
			if !strings.Contains(body, "kind: Scenario") {
				continue
			}
			loaded++
			padding := strings.Repeat("\n", strings.Count(string(text[:match[2]]), "\n"))
			if _, err := parse(page, []byte(padding+body), anyManifest); err != nil {
				t.Error(err)
			}
		}
	}
	if loaded == 0 {
		t.Error("the docs have no scenario")
	}
}
