package redact

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

func mentionsSecret(raw []byte) bool {
	return bytes.Contains(raw, []byte(`"Secret`)) || bytes.Contains(raw, []byte(`"secrets"`))
}

// dropManagedFields cuts the text, since decoding every object would cost more than recording it.
func dropManagedFields(raw []byte) []byte {
	const key = `"managedFields"`
	if !bytes.Contains(raw, []byte(key)) {
		return raw
	}
	found := gjson.GetBytes(raw, "metadata.managedFields")
	start := bytes.LastIndex(raw[:found.Index], []byte(key))
	if start < 0 {
		return raw
	}
	head, tail := bytes.TrimSpace(raw[:start]), bytes.TrimSpace(raw[found.Index+len(found.Raw):])
	tail, hadComma := bytes.CutPrefix(tail, []byte(","))
	if !hadComma {
		head = bytes.TrimSuffix(head, []byte(","))
	}
	return slices.Concat(head, tail)
}

// walker redacts one decoded document in place.
type walker struct {
	*Redactor
	changed bool
}

func (w *walker) walk(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			w.walk(item)
		}
	case map[string]any:
		switch {
		case value["kind"] == "Secret":
			w.secret(value)
			return
		case value["kind"] == "SecretList":
			w.secret(value["items"])
			return
		case child(value, "objectRef")["resource"] == "secrets":
			// In an audit event, a patch does not say what kind it is for.
			w.secret(value["requestObject"])
			w.secret(value["responseObject"])
			return
		}
		if text, ok := value[lastApplied].(string); ok && mentionsSecret([]byte(text)) {
			value[lastApplied] = string(w.Object([]byte(text)))
			w.changed = true
		}
		for _, item := range value {
			w.walk(item)
		}
	}
}

// secret redacts a Secret, a list of them, or any kind of patch to one.
func (w *walker) secret(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			w.secret(item)
		}
	case map[string]any:
		w.secret(value["items"])
		isToken := value["type"] == "kubernetes.io/service-account-token"
		for _, field := range []string{"data", "stringData"} {
			values := child(value, field)
			for key, item := range values {
				public := isToken && (key == "namespace" || key == "ca.crt")
				values[key] = w.conceal(item, field == "data", !public)
			}
		}
		if annotations := child(child(value, "metadata"), "annotations"); annotations[lastApplied] != nil {
			annotations[lastApplied] = w.appliedSecret(annotations[lastApplied])
		}
		if path, ok := value["path"].(string); ok && value["value"] != nil {
			isData := strings.HasPrefix(path, "/data")
			value["value"] = w.conceal(value["value"], isData, isData || strings.HasPrefix(path, "/stringData"))
		}
	}
}

func (w *walker) appliedSecret(annotation any) any {
	text, _ := annotation.(string)
	applied, ok := decode([]byte(text))
	if _, isObject := applied.(map[string]any); !ok || !isObject {
		return w.conceal(annotation, false, false)
	}
	w.secret(applied)
	return string(encode(applied))
}

// conceal returns the value with each string in it hashed.
func (w *walker) conceal(value any, inBase64, remember bool) any {
	switch value := value.(type) {
	case nil:
		return nil
	case map[string]any:
		for key, item := range value {
			value[key] = w.conceal(item, inBase64, remember)
		}
		return value
	case string:
		if plain, err := base64.StdEncoding.DecodeString(value); inBase64 && err == nil {
			value = string(plain)
		}
		hash := w.hash(value)
		if remember && !strings.HasPrefix(value, hashPrefix) {
			w.remember(value, hash)
		}
		w.changed = true
		return hash
	}
	return w.conceal(string(encode(value)), false, false)
}

func child(object map[string]any, key string) map[string]any {
	found, _ := object[key].(map[string]any)
	return found
}
