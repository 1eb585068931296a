package match

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/fedrig/fedrig/internal/spelling"
)

// ErrUnknownField marks a field that an object's kind does not have.
var ErrUnknownField = errors.New("unknown field")

// Schemas checks patterns against one cluster's OpenAPI v3. It is safe for concurrent use.
type Schemas struct {
	client    discovery.DiscoveryInterface
	mu        sync.Mutex
	documents map[schema.GroupVersion]*document
}

// NewSchemas fetches nothing until it is needed. The client should not cache.
func NewSchemas(client discovery.DiscoveryInterface) *Schemas {
	return &Schemas{client: client, documents: map[schema.GroupVersion]*document{}}
}

// Check returns an error that wraps ErrUnknownField if the object has a field that its kind lacks.
// Any other error means that the schema cannot be had, which may pass: a new CRD takes a moment.
func (s *Schemas) Check(object map[string]any) error {
	gvk := (&unstructured.Unstructured{Object: object}).GroupVersionKind()
	if gvk == interpreterCallKind {
		return new(document).check(object, interpreterCall, gvk.Kind)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// A refusal is never taken from the cache, because a CRD may have gained the field since.
	if cached := s.documents[gvk.GroupVersion()]; cached != nil && cached.checkKind(object, gvk) == nil {
		return nil
	}
	fresh, err := s.fetch(gvk.GroupVersion())
	if err != nil {
		return fmt.Errorf("no schema for %s: %w", gvk.GroupVersion(), err)
	}
	s.documents[gvk.GroupVersion()] = fresh
	return fresh.checkKind(object, gvk)
}

func (s *Schemas) fetch(gv schema.GroupVersion) (*document, error) {
	paths, err := s.client.OpenAPIV3().Paths()
	if err != nil {
		return nil, err
	}
	prefix := "apis/"
	if gv.Group == "" {
		prefix = "api/"
	}
	source, ok := paths[prefix+gv.String()]
	if !ok {
		return nil, errors.New("the cluster publishes none")
	}
	data, err := source.Schema("application/json")
	if err != nil {
		return nil, err
	}
	var parsed struct {
		Components struct{ Schemas map[string]json.RawMessage }
	}
	if err := json.Unmarshal(data, &parsed); err != nil {
		return nil, err
	}
	return &document{raw: parsed.Components.Schemas, decoded: map[string]*shape{}}, nil
}

// document is the schemas of one group and version, each decoded on first use.
type document struct {
	raw     map[string]json.RawMessage
	decoded map[string]*shape
}

// shape is the part of an OpenAPI schema that says which fields exist.
type shape struct {
	Ref        string                    `json:"$ref"`
	AllOf      []*shape                  `json:"allOf"`
	Properties map[string]*shape         `json:"properties"`
	Additional *shape                    `json:"additionalProperties"`
	Items      *shape                    `json:"items"`
	Open       bool                      `json:"x-kubernetes-preserve-unknown-fields"`
	Kinds      []schema.GroupVersionKind `json:"x-kubernetes-group-version-kind"`
}

func (d *document) named(name string) (*shape, error) {
	if known, ok := d.decoded[name]; ok {
		return known, nil
	}
	decoded := &shape{}
	// additionalProperties may be a boolean, which leaves an empty shape there: one that takes anything.
	err := json.Unmarshal(d.raw[name], decoded)
	if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !wrongType {
		return nil, fmt.Errorf("reading the schema %s: %w", name, err)
	}
	d.decoded[name] = decoded
	return decoded, nil
}

func (d *document) checkKind(object map[string]any, gvk schema.GroupVersionKind) error {
	var found *shape
	for name := range d.raw {
		if !strings.HasSuffix(name, "."+gvk.Kind) {
			continue
		}
		candidate, err := d.named(name)
		if err != nil {
			return err
		}
		// An aggregated API server may not mark its schemas with their kinds.
		unmarked := len(candidate.Kinds) == 0 && strings.HasSuffix(name, "."+gvk.Version+"."+gvk.Kind) && candidate.Properties["kind"] != nil
		if slices.Contains(candidate.Kinds, gvk) || unmarked && found == nil {
			found = candidate
		}
	}
	if found == nil {
		return fmt.Errorf("no schema for the kind %q in %s", gvk.Kind, gvk.GroupVersion())
	}
	return d.check(object, found, gvk.Kind)
}

// resolve follows references. Kubernetes wraps one in allOf to give it a description.
func (d *document) resolve(s *shape) (*shape, error) {
	const longestChain = 8
	for range longestChain {
		switch {
		case s == nil:
			return nil, nil
		case s.Ref != "":
			var err error
			if s, err = d.named(path.Base(s.Ref)); err != nil {
				return nil, err
			}
		case len(s.AllOf) == 1 && s.AllOf[0] != nil && s.AllOf[0].Ref != "":
			s = s.AllOf[0]
		default:
			return s, nil
		}
	}
	return nil, errors.New("the schema's references go round in a circle")
}

func (d *document) check(value any, s *shape, at string) error {
	if isScalar(value) {
		return nil
	}
	s, err := d.resolve(s)
	if s == nil {
		return err
	}
	if items, isList := value.([]any); isList {
		if s.Items != nil {
			s = s.Items
		}
		for _, item := range items {
			if err := d.check(item, s, at+"[]"); err != nil {
				return err
			}
		}
		return nil
	}
	if s.Items != nil {
		return fmt.Errorf("%w in %s, which is a list and not a map", ErrUnknownField, at)
	}
	fields := value.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		field, known := s.Properties[key]
		if !known {
			if len(s.Properties) > 0 && !s.Open && s.Additional == nil {
				return fmt.Errorf("%w %q in %s%s", ErrUnknownField, key, at, spelling.Hint(key, slices.Collect(maps.Keys(s.Properties))))
			}
			field = s.Additional
		}
		if err := d.check(fields[key], field, at+"."+printable(key)); err != nil {
			return err
		}
	}
	return nil
}
