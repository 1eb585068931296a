package scenarios

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/fedrig/fedrig/internal/spelling"
	"github.com/fedrig/fedrig/internal/yamlfile"
)

//go:embed suite
var suite embed.FS

// Load reads the scenario in a file, with the files that it names, and checks all that can be
// checked without a cluster. Each line of an error is one fault, as file:line: cause.
func Load(path string) (*Scenario, error) {
	data, err := yamlfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	s, err := parse(path, data, diskFiles(filepath.Dir(path)))
	if err != nil {
		return nil, err
	}
	s.Path = path
	return s, nil
}

// Parse is Load for a scenario that names no files. The name stands for its file in errors.
func Parse(name string, data []byte) (*Scenario, error) {
	return parse(name, data, noFiles)
}

// Builtin returns the built-in suite, sorted by name.
func Builtin() ([]*Scenario, error) { return loadTree(suite, "suite") }

func loadTree(tree fs.FS, root string) ([]*Scenario, error) {
	var found collection
	err := fs.WalkDir(tree, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !isYAML(name) {
			return err
		}
		data, err := fs.ReadFile(tree, name)
		if err == nil {
			found.add(parseIfScenario(name, data, treeFiles(tree, path.Dir(name))))
		}
		return err
	})
	found.add(nil, err)
	slices.SortFunc(found.scenarios, func(a, b *Scenario) int { return strings.Compare(a.Metadata.Name, b.Metadata.Name) })
	return found.result()
}

// LoadAll loads scenario files, the scenarios anywhere under folders, and built-in scenarios by
// name, in the order given. With no path it returns the built-in suite. A scenario that is given
// twice is returned once, and two different ones may not share a name.
func LoadAll(paths ...string) ([]*Scenario, error) {
	if len(paths) == 0 {
		return Builtin()
	}
	var found collection
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
			found.addBuiltin(path, "no such file, folder or built-in scenario")
		case err != nil || !info.IsDir():
			found.add(Load(path))
		case !found.addFolder(path):
			// A folder of results has a folder named after each built-in scenario that ran.
			found.addBuiltin(path, "no scenario in this folder")
		}
	}
	return found.result()
}

// collection gathers scenarios and the faults met on the way.
type collection struct {
	scenarios []*Scenario
	faults    []error
	builtin   []*Scenario
}

func (c *collection) result() ([]*Scenario, error) {
	if len(c.faults) > 0 {
		return nil, errors.Join(c.faults...)
	}
	return c.scenarios, nil
}

func (c *collection) add(s *Scenario, err error) {
	if err != nil {
		c.faults = append(c.faults, err)
	}
	if s == nil {
		return
	}
	i := slices.IndexFunc(c.scenarios, named(s.Metadata.Name))
	if i < 0 {
		c.scenarios = append(c.scenarios, s)
		return
	}
	first, firstErr := c.scenarios[i].Marshal()
	second, secondErr := s.Marshal()
	if firstErr != nil || secondErr != nil || !bytes.Equal(first, second) {
		c.faults = append(c.faults, fmt.Errorf("%s: a different scenario is also named %q, at %s",
			s.position("name"), s.Metadata.Name, c.scenarios[i].position("name")))
	}
}

func named(name string) func(*Scenario) bool {
	return func(s *Scenario) bool { return s.Metadata.Name == name }
}

func (c *collection) addBuiltin(name, otherwise string) {
	if c.builtin == nil {
		var err error
		if c.builtin, err = Builtin(); err != nil {
			c.add(nil, err)
			return
		}
	}
	var names []string
	for _, s := range c.builtin {
		if s.Metadata.Name == name {
			c.add(s, nil)
			return
		}
		names = append(names, s.Metadata.Name)
	}
	if nearest, ok := spelling.Nearest(name, names); ok {
		otherwise += fmt.Sprintf("; did you mean %q?", nearest)
	}
	c.add(nil, fmt.Errorf("%s: %s", name, otherwise))
}

// addFolder reports whether it met a scenario or a fault.
func (c *collection) addFolder(folder string) (met bool) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		c.add(nil, err)
		return true
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			met = c.addFolder(path) || met
		case isYAML(path):
			s, err := loadIfScenario(path)
			c.add(s, err)
			met = met || s != nil || err != nil
		}
	}
	return met
}

func isYAML(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

func loadIfScenario(path string) (*Scenario, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, nil
	}
	data, err := yamlfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	s, err := parseIfScenario(path, data, diskFiles(filepath.Dir(path)))
	if s != nil {
		s.Path = path
	}
	return s, err
}

var scenarioHeader = regexp.MustCompile(`(?i)apiVersion\W+fedrig/|kind\W+Scenario\b`)

// parseIfScenario returns neither a scenario nor an error for YAML that is something else.
func parseIfScenario(name string, data []byte, files files) (*Scenario, error) {
	documents, err := yamlfile.Parse(name, data)
	if err != nil {
		// Without its zero bytes, the header of a UTF-16 file reads as ASCII.
		if scenarioHeader.Match(bytes.ReplaceAll(data, []byte{0}, nil)) {
			return nil, err
		}
		return nil, nil
	}
	if !slices.ContainsFunc(documents, meantAsScenario) {
		return nil, nil
	}
	return fromDocuments(name, documents, files)
}
