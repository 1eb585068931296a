package cli

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestReproShrinkAndCompareRefuseBadInputBeforeAnythingStarts(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	t.Setenv("FEDRIG_CACHE", "cache")
	g.Expect(os.Mkdir("earlier", 0o755)).To(Succeed())
	const header = "apiVersion: fedrig/v1\nkind: Scenario\nmetadata: {name: s}\n"
	for name, text := range map[string]string{
		"prose.md":       "It keeps being recreated.\n",
		"typo.md":        "Look:\n```\napiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec: {prots: []}\n```\n",
		"script.yaml":    header + "spec: {steps: [{script: 'true'}]}\n",
		"earlier/s.yaml": header + "spec: {steps: [{sleep: 1s}]}\n",
	} {
		g.Expect(os.WriteFile(name, []byte(text), 0o600)).To(Succeed())
	}
	for command, want := range map[string]string{
		"repro prose.md":                      "prose.md:1: found no manifest",
		"repro typo.md":                       `typo.md:3: Service a: unknown field "prots"`,
		"repro absent.md":                     "absent.md: no such file",
		"repro script.yaml":                   "script.yaml:1: this is a scenario already",
		"repro typo.md --for 0s":              "--for must be more than 0",
		"repro earlier/s.yaml --out earlier":  "would be cleared",
		"shrink earlier/s.yaml --out earlier": "would be cleared",
		"shrink script.yaml":                  "--trust",
		"shrink earlier/s.yaml --parallel 0":  "--parallel must be 1 or more",

		"compare earlier/s.yaml --karmada v1.9.0":                "give --karmada twice",
		"compare script.yaml --karmada v1.9.0 --karmada v1.18.2": "--trust",
	} {
		var output strings.Builder
		g.Expect(Main(t.Context(), strings.Fields(command), &output, &output)).To(Equal(exitBadInput), command)
		g.Expect(output.String()).To(ContainSubstring(want))
	}
	g.Expect("cache").NotTo(BeAnExistingFile())
	g.Expect("fedrig-out").NotTo(BeAnExistingFile())
}
