// Package paste finds the manifests in a bug report: YAML or JSON, alone or among prose, Markdown
// fences, shell prompts and logs. It only reads text.
package paste

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fedrig/fedrig/internal/yamlfile"
)

const maxManifests = 2000

// Manifest is an object with an apiVersion, a kind and a name, and the place where it was pasted.
type Manifest struct {
	Object map[string]any
	At     yamlfile.Position
}

// Report is what one or more files hold.
type Report struct {
	Manifests []Manifest
	// Notes say what looked like a manifest, or part of one, and was passed over.
	Notes []string

	values int
}

// Read adds the manifests in one file, of which there may be none. Errors are of type *yamlfile.Error.
func (r *Report) Read(name string, data []byte) error {
	text, err := yamlfile.Text(name, data)
	if err != nil {
		return err
	}
	lines := linesOf(text)
	if documents, err := yamlfile.Parse(name, join(lines)); err == nil && !slices.ContainsFunc(documents, isProse) {
		r.noteElisions(name, lines, 0)
		return r.addAll(documents, 0)
	}
	for _, b := range blocksOf(lines) {
		if !b.namesAType() {
			if b.keys["spec"] || b.keys["metadata"] {
				r.note(yamlfile.Position{File: name, Line: b.offset + 1}, "passed over a fragment with no apiVersion and kind")
			}
			continue
		}
		documents, err := yamlfile.Parse(name, join(b.lines))
		if err != nil {
			// Once more in its place, so that the message has the file's own line numbers.
			_, placed := yamlfile.Parse(name, append([]byte(strings.Repeat("\n", b.offset)), join(b.lines)...))
			return cmp.Or(placed, err)
		}
		r.noteElisions(name, b.lines, b.offset)
		if err := r.addAll(documents, b.offset); err != nil {
			return err
		}
	}
	return nil
}

// isProse reports whether a document is text that merely happens to be valid YAML.
func isProse(document *yamlfile.Node) bool {
	if document.Kind == yamlfile.List {
		return slices.ContainsFunc(document.Items, isProse)
	}
	return document.Get("kind") == nil || slices.ContainsFunc(document.Fields, func(field yamlfile.Field) bool {
		return !topKey.MatchString(field.Key + ":")
	})
}

func (r *Report) note(at yamlfile.Position, format string, args ...any) {
	r.Notes = append(r.Notes, at.String()+": "+fmt.Sprintf(format, args...))
}

func (r *Report) noteElisions(name string, lines []line, offset int) {
	for i, l := range lines {
		if l.elided {
			r.note(yamlfile.Position{File: name, Line: offset + i + 1}, "something is elided here, so the manifest is read without it")
			return
		}
	}
}

func (r *Report) addAll(nodes []*yamlfile.Node, offset int) error {
	for _, node := range nodes {
		if err := r.add(node, offset); err != nil {
			return err
		}
	}
	return nil
}

func (r *Report) add(node *yamlfile.Node, offset int) error {
	at := yamlfile.Position{File: node.At.File, Line: node.At.Line + offset}
	version, kind := stringAt(node, "apiVersion"), stringAt(node, "kind")
	itemKind, isList := strings.CutSuffix(kind, "List")
	switch items := node.Get("items"); {
	case node.Kind == yamlfile.List:
		return r.addAll(node.Items, offset)
	case isList && items != nil:
		for _, item := range items.Items {
			// The API server leaves the type out of a typed list's items.
			if itemKind != "" && item.Kind == yamlfile.Map && item.Get("kind") == nil && item.Get("apiVersion") == nil {
				item.Fields = append(item.Fields, textField("apiVersion", version), textField("kind", itemKind))
			}
		}
		return r.addAll(items.Items, offset)
	case strings.HasPrefix(version, "fedrig/"):
		return at.Errorf("this is a scenario already; give it to fedrig run or fedrig shrink")
	case kind == "Status", node.Get("metadata") == nil && node.Get("spec") == nil:
		if version != "" && kind != "" {
			r.note(at, "passed over the %s, which is no object of a cluster", kind)
		}
		return nil
	case version == "":
		return at.Errorf("the object needs apiVersion")
	case kind == "":
		return at.Errorf("the object needs kind")
	case stringAt(node, "metadata", "name") == "":
		return at.Errorf("the %s needs metadata.name, as text", kind)
	}
	if r.values += countValues(node); r.values > yamlfile.MaxValues || len(r.Manifests) == maxManifests {
		return at.Errorf("more than the limit of %d objects or %d values", maxManifests, yamlfile.MaxValues)
	}
	r.Manifests = append(r.Manifests, Manifest{Object: node.Value().(map[string]any), At: at})
	return nil
}

func stringAt(node *yamlfile.Node, path ...string) string {
	if found := node.Get(path...); found != nil {
		text, _ := found.Scalar.(string)
		return text
	}
	return ""
}

func textField(key, text string) yamlfile.Field {
	return yamlfile.Field{Key: key, Value: &yamlfile.Node{Kind: yamlfile.Scalar, Scalar: text, Text: text}}
}

func countValues(node *yamlfile.Node) int {
	count := 1
	for _, item := range node.Items {
		count += countValues(item)
	}
	for _, field := range node.Fields {
		count += 1 + countValues(field.Value)
	}
	return count
}
