package batch

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/scenarios"
)

// Selection narrows scenarios by a label selector, and then to a shard written I/N.
type Selection struct {
	Selector, Shard string
}

// Load returns the selected scenarios of the given paths and names, or of the built-in suite.
func (s Selection) Load(paths ...string) ([]*scenarios.Scenario, error) {
	selector, err := labels.Parse(s.Selector)
	if err != nil {
		return nil, fault.BadInput("-l %s: %w", s.Selector, err)
	}
	index, count, err := parseShard(s.Shard)
	if err != nil {
		return nil, err
	}
	all, err := scenarios.LoadAll(paths...)
	if err != nil {
		return nil, fault.BadInput("%w", err)
	}
	all = slices.DeleteFunc(all, func(scenario *scenarios.Scenario) bool {
		return !selector.Matches(labels.Set(scenario.Metadata.Labels))
	})

	// Dealt in the order of their names, however they were given.
	var names []string
	for _, scenario := range all {
		names = append(names, scenario.Metadata.Name)
	}
	slices.Sort(names)
	all = slices.DeleteFunc(all, func(scenario *scenarios.Scenario) bool {
		return slices.Index(names, scenario.Metadata.Name)%count != index
	})
	if len(all) == 0 {
		return nil, fault.BadInput("no scenario is selected; fedrig list shows the built-in ones and their labels")
	}
	return all, nil
}

func parseShard(shard string) (index, count int, err error) {
	if shard == "" {
		return 0, 1, nil
	}
	i, n, _ := strings.Cut(shard, "/")
	index, indexErr := strconv.Atoi(i)
	count, countErr := strconv.Atoi(n)
	if indexErr != nil || countErr != nil || index < 0 || index >= count {
		return 0, 0, fault.BadInput("--shard %s: write I/N, with I from 0 to N-1, such as 0/2", shard)
	}
	return index, count, nil
}
