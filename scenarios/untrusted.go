package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const needsTrust = "; read the scenario, and pass --trust to allow it"

// CheckUntrusted refuses what a stranger's scenario may not do: run a script, read a file outside
// its folder, or make a component dial an address other than loopback.
func (s *Scenario) CheckUntrusted() error {
	// Any further refusal might quote these files.
	if len(s.origin.outsideFiles) > 0 {
		return errors.Join(s.origin.outsideFiles...)
	}
	var refusals []error
	refuse := func(position, reason string) {
		if reason != "" {
			refusals = append(refusals, fmt.Errorf("%s: %s%s", position, reason, needsTrust))
		}
	}
	f := s.Spec.Federation
	for i, crd := range f.CRDs {
		refuse(s.position(fmt.Sprint("crds/", i)), objectRisk(crd))
	}
	args := map[string]map[string][]string{"args/": f.Args}
	for i, override := range f.Overrides {
		args[fmt.Sprintf("overrides/%d/", i)] = override.Args
	}
	for _, prefix := range slices.Sorted(maps.Keys(args)) {
		for _, component := range slices.Sorted(maps.Keys(args[prefix])) {
			for _, flag := range args[prefix][component] {
				refuse(s.position(prefix+component), f.flagRisk(flag))
			}
		}
	}
	for i, interpreter := range s.Spec.Interpreters {
		refuse(s.position(fmt.Sprint("interpreters/", i)), interpretedRisk(interpreter.Kind))
	}
	Walk(s.Spec.Steps, func(step *Step) { refuse(cmp.Or(step.Position, s.position("name")), step.risk()) })
	return errors.Join(refusals...)
}

func (s *Scenario) position(part string) string {
	return cmp.Or(s.origin.positions[part], s.Path, s.Metadata.Name)
}

// risk, like the other functions so named, returns why trust is needed, or "".
func (s *Step) risk() string {
	if s.Script != "" {
		return "a script can run any command"
	}
	write := s.write()
	if write == nil || s.Delete != nil {
		return ""
	}
	for _, object := range append([]Object{write.Resource}, write.Resources...) {
		if risk := objectRisk(object); risk != "" {
			return risk
		}
		if s.Patch == nil {
			continue
		}
		for _, operation := range s.Patch.JSON {
			if risk := operationRisk(object, operation); risk != "" {
				return risk
			}
		}
	}
	return ""
}

func (f Federation) flagRisk(flag string) string {
	name := flagName(flag)
	_, value, _ := strings.Cut(flag, "=")
	dials := slices.ContainsFunc(strings.Split(value, ","), func(item string) bool {
		return strings.Contains(item, "://") && !isLoopback(item)
	})
	switch name {
	case "cloud-provider", "external-cloud-volume-plugin", "enable-aggregator-routing":
		dials = value != "false"
	case "enable-scheduler-estimator":
		// With no estimator of fedrig's, the scheduler looks for one by DNS.
		dials = value != "false" && !slices.Contains(f.Components, estimator)
	}
	if dials {
		return fmt.Sprintf("the flag %q could make a component dial an address other than loopback", "--"+name)
	}
	return flagProblem(flag)
}
