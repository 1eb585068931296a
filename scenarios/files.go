package scenarios

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/fedrig/fedrig/internal/yamlfile"
)

// files reads a file that a scenario names.
type files func(reference string) (file, error)

type file struct {
	name string
	data []byte
	// outside is set if the file, with links followed, is not under the scenario's folder.
	outside bool
}

func noFiles(string) (file, error) {
	return file{}, errors.New("this scenario has no folder, so its objects must be written inline")
}

func treeFiles(tree fs.FS, folder string) files {
	return func(reference string) (file, error) {
		name := path.Join(folder, reference)
		data, err := fs.ReadFile(tree, name)
		return file{name: name, data: data}, err
	}
}

func diskFiles(folder string) files {
	return func(reference string) (file, error) {
		name := filepath.FromSlash(reference)
		if !filepath.IsAbs(name) {
			name = filepath.Join(folder, name)
		}
		realFolder, err := realPath(folder)
		if err != nil {
			return file{}, err
		}
		realName, err := realPath(name)
		if err != nil {
			return file{}, err
		}
		// Opening a pipe or a device could block for ever.
		if info, err := os.Stat(realName); err == nil && !info.Mode().IsRegular() {
			return file{}, errors.New("not a regular file")
		}
		data, err := yamlfile.ReadFile(realName)
		relative, relErr := filepath.Rel(realFolder, realName)
		return file{name: name, data: data, outside: relErr != nil || !filepath.IsLocal(relative)}, err
	}
}

func realPath(name string) (string, error) {
	// Abs would put a leading .. after a working directory that may itself be reached by a link.
	if !filepath.IsAbs(name) {
		working, err := os.Getwd()
		if err != nil {
			return "", err
		}
		name = working + string(filepath.Separator) + name
	}
	return filepath.EvalSymlinks(name)
}

// readFile returns the objects in the file that the node names.
func (l *loader) readFile(reference *yamlfile.Node) []*yamlfile.Node {
	if l.fileBytes > maxFileBytes || l.fileValues > 2*yamlfile.MaxValues {
		l.fail(reference.At, "the scenario's files come to more than the limit of %d MiB or %d values", maxFileBytes>>20, 2*yamlfile.MaxValues)
		return nil
	}
	f, err := l.files(reference.Text)
	if err != nil {
		if inner, ok := errors.AsType[*fs.PathError](err); ok {
			err = inner.Err
		}
		l.fail(reference.At, "cannot read %q: %v", reference.Text, err)
		return nil
	}
	if f.outside {
		l.outside[f.name] = true
		l.origin.outsideFiles = append(l.origin.outsideFiles,
			reference.At.Errorf("the file %q is outside the scenario's folder%s", reference.Text, needsTrust))
	}
	l.fileBytes += len(f.data)
	documents, err := yamlfile.Parse(f.name, f.data)
	if fault, ok := errors.AsType[*yamlfile.Error](err); ok {
		l.fileBytes += yamlfile.MaxBytes // it may have been refused only after much work
		l.fail(fault.Position, "%s", fault.Cause)
		return nil
	}
	if len(documents) == 0 {
		l.fail(reference.At, "%q holds no object", reference.Text)
	}
	for _, document := range documents {
		l.fileValues += countValues(document)
	}
	return l.flatten(documents)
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

// flatten replaces each List, and each typed list such as a PodList, with its items.
func (l *loader) flatten(nodes []*yamlfile.Node) []*yamlfile.Node {
	var objects []*yamlfile.Node
	for _, node := range nodes {
		if node.Kind != yamlfile.Map {
			l.fail(node.At, "an object must be a map, not %s", node.Kind)
			continue
		}
		itemKind, isList := strings.CutSuffix(node.TextAt("kind"), "List")
		items := node.Get("items")
		if !isList || items == nil && itemKind != "" {
			objects = append(objects, node)
			continue
		}
		for _, field := range node.Fields {
			l.oneOf(field.At, "key of a list", field.Key, "apiVersion", "kind", "metadata", "items")
		}
		if items == nil || !l.is(items, yamlfile.List, "items") {
			continue
		}
		for _, item := range items.Items {
			// The API server leaves the type out of a typed list's items.
			if itemKind != "" && item.Kind == yamlfile.Map && item.Get("kind") == nil && item.Get("apiVersion") == nil {
				addText(item, "apiVersion", node.TextAt("apiVersion"))
				addText(item, "kind", itemKind)
			}
		}
		objects = append(objects, l.flatten(items.Items)...)
	}
	return objects
}

func addText(node *yamlfile.Node, key, text string) {
	value := &yamlfile.Node{At: node.At, Kind: yamlfile.Scalar, Scalar: text, Text: text}
	node.Fields = append(node.Fields, yamlfile.Field{Key: key, At: node.At, Value: value})
}
