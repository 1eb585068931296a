package scenarios

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/fedrig/fedrig/internal/machine"
	"github.com/fedrig/fedrig/internal/spelling"
	"github.com/fedrig/fedrig/internal/yamlfile"
)

const (
	apiVersion   = "fedrig/v1"
	scenarioKind = "Scenario"
	defaultNodes = 3
)

// The limits on one scenario. docs/scenarios.md lists them.
const (
	maxMembers    = machine.MaxMembers
	maxNodes      = 5_000
	maxNodesInAll = 20_000
	maxTimes      = 10_000
	maxStepsRun   = 100_000
	maxDuration   = 24 * time.Hour
	maxFileBytes  = 32 << 20
	maxFaults     = 20
)

// loader turns one document into a scenario, and gathers what is wrong with it.
type loader struct {
	files files
	// nodes holds where each value was written, by the value's address.
	nodes  map[any]*yamlfile.Node
	root   *yamlfile.Node
	faults []error
	origin origin

	outside             map[string]bool
	fileBytes           int
	fileValues          int
	nodeCount           int
	members, savedNames []string
}

// origin is what CheckUntrusted needs to know of the text that a scenario came from.
type origin struct {
	outsideFiles []error
	// positions has those of the parts that are not steps, by names such as "crds/0".
	positions map[string]string
}

func parse(name string, data []byte, files files) (*Scenario, error) {
	documents, err := yamlfile.Parse(name, data)
	if err != nil {
		return nil, err
	}
	return fromDocuments(name, documents, files)
}

func fromDocuments(name string, documents []*yamlfile.Node, files files) (*Scenario, error) {
	switch {
	case len(documents) == 0:
		return nil, yamlfile.Position{File: name, Line: 1}.Errorf("the file is empty")
	case !slices.ContainsFunc(documents, meantAsScenario):
		return nil, documents[0].At.Errorf("not a scenario, which starts with apiVersion: %s and kind: %s", apiVersion, scenarioKind)
	case len(documents) > 1:
		return nil, documents[1].At.Errorf("a second document; a scenario has a file to itself")
	}
	l := &loader{
		files: files, root: documents[0], nodes: map[any]*yamlfile.Node{}, outside: map[string]bool{},
		origin: origin{positions: map[string]string{}},
	}
	s := &Scenario{}
	l.decode(l.root, reflect.ValueOf(s).Elem(), "the scenario")
	if len(l.faults) == 0 {
		l.scenario(s)
	}
	if len(l.faults) > 0 {
		return nil, errors.Join(l.faults...)
	}
	s.origin = l.origin
	return s, nil
}

// meantAsScenario tells a scenario, even one with a misspelt header, from other YAML.
func meantAsScenario(document *yamlfile.Node) bool {
	version, kind := document.TextAt("apiVersion"), document.TextAt("kind")
	_, nearKind := spelling.Nearest(kind, []string{scenarioKind})
	_, nearVersion := spelling.Nearest(version, []string{apiVersion})
	switch {
	case kind == interpreterCallKind:
		return false
	case nearVersion || strings.HasPrefix(version, "fedrig") && nearKind:
		return true
	case strings.Contains(version, "."):
		return false // somebody's custom resource
	}
	return nearKind || document.Get("spec", "steps") != nil
}

func (l *loader) fail(at yamlfile.Position, format string, args ...any) {
	if len(l.faults) >= maxFaults {
		return
	}
	if l.outside[at.File] {
		format, args = "not a valid manifest; the cause is withheld, as the file is outside the scenario's folder", nil
	}
	fault := at.Errorf(format, args...)
	if !slices.ContainsFunc(l.faults, func(known error) bool { return known.Error() == fault.Error() }) {
		l.faults = append(l.faults, fault)
	}
}

// at returns where the value at an address was written or, if it was left out, the next one given.
func (l *loader) at(addresses ...any) yamlfile.Position {
	for _, address := range addresses {
		if node := l.nodes[address]; node != nil {
			return node.At
		}
	}
	return l.root.At
}

// keyAt returns where a key of the map at an address was written.
func (l *loader) keyAt(address any, key string) yamlfile.Position {
	if node := l.nodes[address]; node != nil {
		for _, field := range node.Fields {
			if field.Key == key {
				return field.At
			}
		}
	}
	return l.at(address)
}

func (l *loader) oneOf(at yamlfile.Position, what, word string, valid ...string) bool {
	known := slices.Contains(valid, word)
	if !known {
		l.fail(at, "unknown %s %q%s", what, word, spelling.Hint(word, valid))
	}
	return known
}

// valid reports what one of Kubernetes' own validations found in a word.
func (l *loader) valid(at yamlfile.Position, what, word string, check func(string) []string) {
	if problems := check(word); len(problems) > 0 {
		cause, _, _ := strings.Cut(problems[0], " (e.g.")
		l.fail(at, "invalid %s %q: %s", what, word, cause)
	}
}
