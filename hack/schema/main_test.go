package main

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/fedrig/fedrig/internal/yamlfile"
)

const committed = "../../" + output

func TestCommittedSchemaIsCurrent(t *testing.T) {
	want, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(committed); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("%s is stale (%v); run: go run ./hack/schema", output, err)
	}
}

func TestSchemaAcceptsScenariosAndRefusesTypos(t *testing.T) {
	compiled, err := jsonschema.NewCompiler().Compile(committed)
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	err = filepath.WalkDir("../../scenarios", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".yaml" {
			return err
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		documents, err := yamlfile.Parse(path, data)
		if err != nil || len(documents) == 0 || documents[0].TextAt("kind") != "Scenario" {
			return err
		}
		checked++
		if err := compiled.Validate(documents[0].Value()); err != nil {
			t.Errorf("%s: %v", path, err)
		}
		documents, err = yamlfile.Parse(path, []byte(strings.Replace(string(data), "\n  steps:", "\n  stepz: []\n  steps:", 1)))
		if err == nil && compiled.Validate(documents[0].Value()) == nil {
			t.Errorf("%s passes with an unknown key", path)
		}
		return err
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d scenarios: %v", checked, err)
	}
}
