package draft

import (
	"encoding/base64"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/fedrig/fedrig/internal/redact"
)

// standIn replaces a Secret's values. It is valid JSON, as a registry's credentials must be.
const standIn = `{"auths":{}}`

var hashed = regexp.MustCompile(`redacted:([0-9a-f]{6})[0-9a-f]*`)

// hideSecrets replaces the values of Secrets, there and wherever else the report repeats them.
func (d *Draft) hideSecrets(objects []*Object) {
	redactor := redact.New()
	for _, o := range objects {
		if raw, err := json.Marshal(o.Object); err == nil {
			redactor.Object(raw)
		}
	}
	for _, o := range objects {
		for key, value := range o.Object {
			if key != "apiVersion" && key != "kind" {
				o.Object[key] = hideRepeats(value, redactor)
			}
		}
		switch {
		case o.GetKind() == "Secret":
			o.SetAnnotations(nil)
			hideValues(o.Object, "data")
			hideValues(o.Object, "stringData")
			d.note(o, "replaced the values of %s", o)
		case o.is(policyGroup, "OverridePolicy", "ClusterOverridePolicy") && mayOverrideSecrets(o):
			eachMap(o.Object, func(overrider fields) {
				if path := text(overrider, "path"); strings.HasPrefix(path, "/data") || strings.HasPrefix(path, "/stringData") {
					hideValues(overrider, "value")
				}
				if strings.HasPrefix(text(overrider, "fieldPath"), "/data") {
					for _, operation := range slices.Concat(mapsAt(overrider, "json"), mapsAt(overrider, "yaml")) {
						hideValues(operation, "value")
					}
				}
			})
		}
	}
}

func mayOverrideSecrets(policy *Object) bool {
	selectors := policy.resourceSelectors()
	return len(selectors) == 0 || slices.ContainsFunc(selectors, func(selector fields) bool { return text(selector, "kind") == "Secret" })
}

func hideValues(parent fields, key string) {
	switch values := parent[key].(type) {
	case nil:
	case fields:
		for name := range values {
			values[name] = standInFor(key)
		}
	default:
		parent[key] = standInFor(key)
	}
}

func standInFor(key string) string {
	if key == "stringData" {
		return standIn
	}
	return base64.StdEncoding.EncodeToString([]byte(standIn))
}

// hideRepeats gives equal values equal stand-ins that are valid names: a user called postgres often
// has a Service called postgres, and what refers to that must still do so.
func hideRepeats(value any, redactor *redact.Redactor) any {
	switch value := value.(type) {
	case string:
		return hashed.ReplaceAllString(redactor.Text(value), "redacted-$1")
	case []any:
		for i, item := range value {
			value[i] = hideRepeats(item, redactor)
		}
	case fields:
		for key, item := range value {
			value[key] = hideRepeats(item, redactor)
		}
	}
	return value
}
