// Command schema writes docs/scenario.schema.json from the scenario types. Run it at the module's root.
package main

import (
	"encoding/json"
	"log"
	"os"
	"reflect"
	"strings"

	"github.com/fedrig/fedrig/scenarios"
)

const output = "docs/scenario.schema.json"

func main() {
	data, err := generate()
	if err == nil {
		err = os.WriteFile(output, data, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// schema is the part of JSON Schema, draft 7, that the types need.
type schema struct {
	Dialect    string             `json:"$schema,omitempty"`
	Title      string             `json:"title,omitempty"`
	Ref        string             `json:"$ref,omitempty"`
	Type       string             `json:"type,omitempty"`
	Enum       []string           `json:"enum,omitempty"`
	Pattern    string             `json:"pattern,omitempty"`
	AnyOf      []*schema          `json:"anyOf,omitempty"`
	Items      *schema            `json:"items,omitempty"`
	Required   []string           `json:"required,omitempty"`
	Properties map[string]*schema `json:"properties,omitempty"`
	// Additional is false or a schema.
	Additional  any         `json:"additionalProperties,omitempty"`
	Definitions definitions `json:"definitions,omitempty"`
}

type definitions map[string]*schema

const rules = "recreate flap reorder fight loop outage reschedule rejected change"

// choices has the words that some fields take, for an editor to offer.
var choices = map[string]string{
	"Scenario.apiVersion":   "fedrig/v1",
	"Scenario.kind":         "Scenario",
	"Requires.backend":      "fake kind",
	"Member.mode":           "push pull",
	"Federation.components": "karmada-scheduler-estimator karmada-descheduler",
	"Taint.effect":          "NoSchedule PreferNoSchedule NoExecute",
	"PodChange.phase":       "Running Succeeded Failed",
	"Patch.subresource":     "status scale",
	"Stir.with":             "clusters nodes reapply replace restart",
	"Allow.rule":            rules,
	"KnownIssue.rules":      rules + " crash assert",
}

func generate() ([]byte, error) {
	defined := definitions{}
	root := defined.object(reflect.TypeFor[scenarios.Scenario]())
	root.Dialect, root.Title, root.Definitions = "http://json-schema.org/draft-07/schema#", "fedrig scenario", defined
	data, err := json.MarshalIndent(root, "", "  ")
	return append(data, '\n'), err
}

func typed(name string) *schema        { return &schema{Type: name} }
func anyOf(schemas ...*schema) *schema { return &schema{AnyOf: schemas} }
func listOf(item *schema) *schema      { return &schema{Type: "array", Items: item} }

// text is a string as the loader takes it, which is any scalar.
func text() *schema { return anyOf(typed("string"), typed("number"), typed("boolean")) }

func (d definitions) of(t reflect.Type) *schema {
	switch t {
	case reflect.TypeFor[scenarios.Object]():
		return typed("object")
	case reflect.TypeFor[scenarios.Duration]():
		return &schema{Type: "string", Pattern: `^(0|([0-9.]+(ns|us|µs|ms|s|m|h))+)$`}
	case reflect.TypeFor[scenarios.Range]():
		return anyOf(typed("string"), typed("number"))
	case reflect.TypeFor[scenarios.Settle]():
		return anyOf(typed("boolean"), &schema{Type: "object", Additional: false})
	case reflect.TypeFor[scenarios.Clusters]():
		return anyOf(typed("string"), listOf(typed("string")))
	case reflect.TypeFor[scenarios.Nodes]():
		return anyOf(typed("integer"), listOf(d.of(t.Elem())))
	case reflect.TypeFor[scenarios.Taint]():
		return anyOf(typed("string"), d.reference(t))
	case reflect.TypeFor[map[string]*string]():
		return &schema{Type: "object", Additional: anyOf(text(), typed("null"))}
	case reflect.TypeFor[map[string]string](), reflect.TypeFor[scenarios.Capacity]():
		return &schema{Type: "object", Additional: text()}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return d.of(t.Elem())
	case reflect.Struct:
		return d.reference(t)
	case reflect.Slice:
		return listOf(d.of(t.Elem()))
	case reflect.Map:
		return &schema{Type: "object", Additional: d.of(t.Elem())}
	case reflect.Bool:
		return typed("boolean")
	case reflect.Int:
		return typed("integer")
	}
	return typed("string")
}

func (d definitions) reference(t reflect.Type) *schema {
	if _, known := d[t.Name()]; !known {
		d[t.Name()] = nil // steps hold steps
		d[t.Name()] = d.object(t)
	}
	return &schema{Ref: "#/definitions/" + t.Name()}
}

func (d definitions) object(t reflect.Type) *schema {
	s := &schema{Type: "object", Properties: map[string]*schema{}, Additional: false}
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		if options == "" {
			s.Required = append(s.Required, name)
		}
		property := d.of(field.Type)
		words := strings.Fields(choices[t.Name()+"."+name])
		switch {
		case name == "crds":
			property = listOf(anyOf(typed("string"), typed("object")))
		case property.Items != nil:
			property.Items.Enum = words
		default:
			property.Enum = words
		}
		s.Properties[name] = property
	}
	return s
}
