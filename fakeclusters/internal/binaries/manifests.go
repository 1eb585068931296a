package binaries

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const manifestsFile = "manifests.json"

// Manifests are YAML files of Karmada's source, by their path in it.
type Manifests map[string]string

// saveManifests copies a release's CRDs and deployment manifests beside its programs, so that a
// warm run needs no module cache.
func saveManifests(sourceDir, dir string) error {
	manifests := Manifests{}
	tree := os.DirFS(sourceDir)
	for _, root := range []string{"charts/karmada/_crds", "artifacts/deploy"} {
		err := fs.WalkDir(tree, root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".yaml") {
				return err
			}
			content, err := fs.ReadFile(tree, path)
			manifests[path] = string(content)
			return err
		})
		if err != nil {
			return fmt.Errorf("reading Karmada's manifests in %s: %w", sourceDir, err)
		}
	}
	content, err := json.Marshal(manifests)
	if err != nil {
		return err
	}
	return store(filepath.Join(dir, manifestsFile), content)
}

func readManifests(dir string) (Manifests, error) {
	content, err := os.ReadFile(filepath.Join(dir, manifestsFile))
	if err != nil {
		return nil, err
	}
	var manifests Manifests
	return manifests, json.Unmarshal(content, &manifests)
}
