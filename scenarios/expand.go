package scenarios

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

const (
	namespacePlaceholder = "${NAMESPACE}"
	iterationPlaceholder = "${ITERATION}"
)

// Verb returns the step's verb, such as apply, or "" if it has none.
func (s Step) Verb() string {
	if verbs := s.verbs(); len(verbs) > 0 {
		return verbs[0]
	}
	return ""
}

func (s Step) verbs() []string {
	var verbs []string
	value := reflect.ValueOf(s)
	for _, key := range keysOf(value.Type()) {
		if key.name != "name" && key.name != "timeout" && key.name != "settle" && !value.FieldByIndex(key.index).IsZero() {
			verbs = append(verbs, key.name)
		}
	}
	if s.Settle == SettleNow {
		verbs = append(verbs, "settle")
	}
	return verbs
}

// write returns the body of a verb that writes objects, or nil.
func (s *Step) write() *Write {
	switch {
	case s.Apply != nil:
		return s.Apply
	case s.Create != nil:
		return s.Create
	case s.Patch != nil:
		return &s.Patch.Write
	case s.Delete != nil:
		return &s.Delete.Write
	}
	return s.Replace
}

// Walk visits each step in the order written, a block before the steps inside it.
func Walk(steps []Step, visit func(*Step)) {
	for i := range steps {
		step := &steps[i]
		visit(step)
		if step.Quiet != nil {
			Walk(step.Quiet.Steps, visit)
		}
		if step.Repeat != nil {
			Walk(step.Repeat.Steps, visit)
		}
	}
}

// Expand returns a deep copy with ${NAMESPACE} replaced in the step's string values, and
// ${ITERATION} too if iteration is above 0. The steps inside a block are copied as they are.
func (s Step) Expand(namespace string, iteration int) Step {
	expanded := deepCopy(reflect.ValueOf(s), placeholders(namespace, iteration)).Interface().(Step)
	expanded.Position = s.Position
	return expanded
}

// Expand returns a deep copy with ${NAMESPACE} replaced in the expressions.
func (i Interpreter) Expand(namespace string) Interpreter {
	return deepCopy(reflect.ValueOf(i), placeholders(namespace, 0)).Interface().(Interpreter)
}

func placeholders(namespace string, iteration int) func(string) string {
	return func(text string) string {
		text = strings.ReplaceAll(text, namespacePlaceholder, namespace)
		if iteration > 0 {
			text = strings.ReplaceAll(text, iterationPlaceholder, strconv.Itoa(iteration))
		}
		return text
	}
}

func asTyped(text string) string { return text }

func deepCopy(from reflect.Value, edit func(string) string) reflect.Value {
	if from.IsZero() {
		return from
	}
	if from.Type() == reflect.TypeFor[[]Step]() {
		edit = asTyped
	}
	to := reflect.New(from.Type()).Elem()
	switch from.Kind() {
	case reflect.String:
		to.SetString(edit(from.String()))
	case reflect.Interface:
		to.Set(deepCopy(from.Elem(), edit))
	case reflect.Pointer:
		to.Set(reflect.New(from.Type().Elem()))
		to.Elem().Set(deepCopy(from.Elem(), edit))
	case reflect.Slice:
		to.Set(reflect.MakeSlice(from.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			to.Index(i).Set(deepCopy(from.Index(i), edit))
		}
	case reflect.Map:
		to.Set(reflect.MakeMapWithSize(from.Type(), from.Len()))
		for key, value := range from.Seq2() {
			to.SetMapIndex(key, deepCopy(value, edit))
		}
	case reflect.Struct:
		to.Set(from)
		for i := range from.NumField() {
			if to.Field(i).CanSet() {
				to.Field(i).Set(deepCopy(from.Field(i), edit))
			}
		}
	default:
		return from
	}
	return to
}

// For returns a copy of the federation with the overrides for a release of Karmada folded in:
// their flags follow the federation's own, and their gates win.
func (f Federation) For(karmadaVersion string) Federation {
	folded := deepCopy(reflect.ValueOf(f), asTyped).Interface().(Federation)
	folded.Overrides = nil
	for _, override := range f.Overrides {
		if !override.Karmada.Contains(karmadaVersion) {
			continue
		}
		if folded.FeatureGates == nil && len(override.FeatureGates) > 0 {
			folded.FeatureGates = map[string]bool{}
		}
		maps.Copy(folded.FeatureGates, override.FeatureGates)
		for component, flags := range override.Args {
			if folded.Args == nil {
				folded.Args = map[string][]string{}
			}
			folded.Args[component] = slices.Concat(folded.Args[component], flags)
		}
	}
	return folded
}
