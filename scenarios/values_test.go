package scenarios

import "testing"

func TestRangeContains(t *testing.T) {
	for _, c := range []struct {
		r       Range
		version string
		want    bool
	}{
		{"", "v1.9.0", true},
		{"<1.10", "v1.9.9", true},
		{"<1.10", "v1.10.0", false},
		{"<1.10", "v1.10.0-alpha.1", false},
		{"<=1.10", "v1.10.5", true},
		{">=1.10 <1.14", "v1.10.0-rc.0", true},
		{">=1.10 <1.14", "v1.13.1-0.20250101000000-abcdefabcdef", true},
		{">=1.10 <1.14", "v1.14.0", false},
		{">=1.32", "v1.35.4+k3s1", true},
		{">=1.18", "", true},
		{">=1.18", "v0.0.0-master", true},
		{"<1.99", "unknown", false},
	} {
		if got := c.r.Contains(c.version); got != c.want {
			t.Errorf("%q contains %q: %v", c.r, c.version, got)
		}
	}
}

func TestExpand(t *testing.T) {
	steps := everything(t).Spec.Steps
	data := func(step Step) any { return step.Apply.Resources[0]["data"].(Object)["c"] }
	wantEqual(t, data(steps[0].Expand("ns", 0)), "ns ${OTHER}")
	wantEqual(t, data(steps[0]), "${NAMESPACE} ${OTHER}")

	block := steps[len(steps)-2].Expand("ns", 7)
	wantEqual(t, block.Name, "outer ns")
	inner := block.Repeat.Steps[0]
	wantEqual(t, inner.Expand("ns", 0).Name, "round ${ITERATION}")
	wantEqual(t, inner.Expand("ns", 2).Assert.Selector, "round=2")
	inner.Assert.Save = "changed"
	wantEqual(t, steps[len(steps)-2].Repeat.Steps[0].Assert.Save, "before")
}

func TestFederationFor(t *testing.T) {
	f := everything(t).Spec.Federation
	old, current := f.For("v1.9.0"), f.For("v1.18.2")
	wantEqual(t, old.Args["karmada-scheduler"], []string{"--v=4", "--v=2"})
	wantEqual(t, old.FeatureGates["Failover"], false)
	wantEqual(t, current.Args["karmada-scheduler"], []string{"--v=4"})
	wantEqual(t, current.FeatureGates["Failover"], true)
}
