package paste

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/internal/yamlfile"
)

const (
	service     = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n  ports:\n  - port: 80\n"
	serviceJSON = `{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": {"ports": [{"port": 80}]}}`
)

var serviceObject = map[string]any{
	"apiVersion": "v1", "kind": "Service", "metadata": map[string]any{"name": "web"},
	"spec": map[string]any{"ports": []any{map[string]any{"port": int64(80)}}},
}

func prefixed(prefix, text string) string {
	return prefix + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+prefix) + "\n"
}

func fenced(language, text string) string { return "```" + language + "\n" + text + "```\n" }

// pastes hold the Service, starting at each of the lines.
var pastes = map[string]struct {
	text  string
	lines []int
}{
	"plain":               {service, []int{1}},
	"many documents":      {"---\n" + service + "---\n# none\n---\n" + service, []int{2, 12}},
	"JSON":                {serviceJSON + "\n" + serviceJSON, []int{1, 2}},
	"JSON array":          {"[\n" + serviceJSON + "]", []int{2}},
	"List":                {"apiVersion: v1\nitems:\n- " + prefixed("  ", service)[2:] + "kind: List\nmetadata:\n  resourceVersion: \"\"\n", []int{3}},
	"typed list":          {"apiVersion: v1\nkind: ServiceList\nitems:\n- metadata: {name: web}\n  spec: {ports: [{port: 80}]}\n", []int{4}},
	"fenced":              {"What happened: it flaps.\n\n" + fenced("yaml", service) + "Thanks!\n", []int{4}},
	"fence never closed":  {"Hello\n```\n" + service + "\nAny idea?\n", []int{3}},
	"tildes":              {"~~~yml\n" + service + "~~~\n", []int{2}},
	"fenced in a list":    {"1. Apply:\n" + prefixed("   ", fenced("yaml", service)) + "2. Wait\n", []int{3}},
	"quoted":              {"She wrote:\n" + prefixed("> ", fenced("", service)), []int{3}},
	"indented":            {"My Service:\n\n" + prefixed("    ", service) + "\nIt flaps.\n", []int{3}},
	"led in by a key":     {"manifest:\n" + prefixed("    ", service), []int{2}},
	"among prose":         {"Here it is\n" + service + "\n- then I waited\n- Karmada: v1.9\n", []int{2}},
	"heredoc":             {fenced("sh", "$ cat <<EOF | kubectl apply -f -\n"+service+"EOF\nservice/web created\n"), []int{3}},
	"heredoc with prompt": {"$ kubectl apply -f - <<EOF\n" + prefixed("> ", service+"EOF\n"), []int{2}},
	"prompts":             {fenced("console", "[root@a ~]# kubectl get svc -oyaml\n"+service+"root@a:~# cat s.yaml\n"+service+"root@a:~#\n"), []int{3, 11}},
	"root's prompt":       {"# kubectl get svc web -o yaml\n" + service + "# and again\n" + service, []int{2, 10}},
	"fenced JSON":         {"See\n" + fenced("json", strings.ReplaceAll(serviceJSON, `, "`, ",\n  \"")+"\n"), []int{3}},
	"other blocks": {
		fenced("go", "x := T{\n\tkind: \"a\",\n\tapiVersion: b: c,\n}\n") + fenced("", "E0101 error: no: such: kind\n{\"level\": \"error\"}\n") +
			fenced("diff", " apiVersion: v1\n-kind: A\n+kind: B\n") + fenced("yaml", service), []int{17},
	},
	"elisions":        {strings.Replace(service, "spec:\n", "  ...\n  labels: {...}\n...\nspec:\n", 1) + "  - ...\n  …\n", []int{1}},
	"no-break spaces": {strings.ReplaceAll(service, " ", "\u00a0"), []int{1}},
	"Windows":         {"\ufeff" + strings.ReplaceAll("Hi\n"+fenced("yaml", service), "\n", "\r\n"), []int{3}},
}

func TestFindsTheManifestsHoweverTheyArePasted(t *testing.T) {
	for name, c := range pastes {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			var report Report
			g.Expect(report.Read("r.md", []byte(c.text))).To(Succeed())
			var want []Manifest
			for _, line := range c.lines {
				want = append(want, Manifest{Object: serviceObject, At: yamlfile.Position{File: "r.md", Line: line}})
			}
			g.Expect(report.Manifests).To(Equal(want))
		})
	}
}

func TestTextInABlockScalarIsNoMarkup(t *testing.T) {
	g := NewWithT(t)
	const readme = "```\n> ...\n...\n---\napiVersion: v1\n```\n"
	var report Report
	text := "Note\n" + fenced("yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  readme: |\n"+prefixed("    ", readme))
	g.Expect(report.Read("r.md", []byte(text))).To(Succeed())
	g.Expect(report.Manifests).To(ConsistOf(HaveField("Object", HaveKeyWithValue("data", HaveKeyWithValue("readme", readme)))))
}

func TestSaysWhatItPassesOver(t *testing.T) {
	g := NewWithT(t)
	var report Report
	text := fenced("", "spec:\n  types: [CrossCluster]\n") + fenced("", "apiVersion: v1\nkind: Config\nusers: [{user: {token: abc}}]\n") + fenced("", service+"  ...\n")
	g.Expect(report.Read("r.md", []byte(text))).To(Succeed())
	g.Expect(report.Manifests).To(HaveLen(1))
	g.Expect(report.Notes).To(HaveExactElements(
		HavePrefix("r.md:2: passed over a fragment"), HavePrefix("r.md:6: passed over the Config"), HavePrefix("r.md:18: something is elided")))
}

func TestADamagedManifestIsAnErrorAndNotHalfRead(t *testing.T) {
	for text, want := range map[string]string{
		strings.Replace(service, "spec:", "spec", 1):              "r.md:7: ",
		strings.Replace(service, "  name", "\tname", 1):           "r.md:6: a tab",
		strings.Replace(service, "spec:", "oops\nspec:", 1):       "r.md:7: ",
		strings.Replace(service, "web", "{{ .Name }}", 1):         "r.md:6: ",
		strings.Replace(service, "apiVersion: v1\n", "", 1):       "r.md:3: the object needs apiVersion",
		strings.Replace(service, "name: web", "labels: {}", 1):    "r.md:3: the Service needs metadata.name",
		service + "spec: {}\n":                                    `r.md:10: duplicate key "spec", first on line 7`,
		"apiVersion: fedrig/v1\nkind: Scenario\n":                 "r.md:3: this is a scenario already",
		strings.Repeat(service+"---\n", maxManifests+1):           "more than the limit",
		strings.Replace(serviceJSON, `"web"}`, `"web"`, 1) + "\n": "r.md:3: ",
	} {
		var report Report
		NewWithT(t).Expect(report.Read("r.md", []byte("Hi\n"+fenced("yaml", text)))).To(MatchError(ContainSubstring(want)), "%.200s", text)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range pastes {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var report Report
		if err := report.Read("r.md", []byte(text)); err != nil && !errors.As(err, new(*yamlfile.Error)) {
			t.Fatalf("an error without a place: %v", err)
		}
		for _, m := range report.Manifests {
			if metadata, _ := m.Object["metadata"].(map[string]any); m.At.Line < 1 || fmt.Sprint(metadata["name"]) == "" || metadata["name"] == nil {
				t.Fatalf("a manifest without a line or a name: %v", m)
			}
		}
	})
}
