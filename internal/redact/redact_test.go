package redact

import (
	"encoding/json"
	"strings"
	"testing"
)

const plain, encoded = "hunter2-hunter2", "aHVudGVyMi1odW50ZXIy"

func TestObjectHidesSecretsEverywhere(t *testing.T) {
	const data = `"data":{"password":"` + encoded + `"}`
	const secret = `{"kind":"Secret",` + data + `}`
	applied := func(text string) string {
		return `"metadata":{"annotations":{"` + lastApplied + `":` + string(encode(text)) + `}}`
	}
	for name, raw := range map[string]string{
		"Secret":              secret,
		"stringData":          `{"kind":"Secret","stringData":{"password":"` + plain + `"}}`,
		"Work":                `{"kind":"Work","spec":{"workload":{"manifests":[` + secret + `]}}}`,
		"list":                `{"kind":"SecretList","items":[{` + data + `}]}`,
		"last applied":        `{"kind":"Secret",` + applied(`{`+data+`}`) + `}`,
		"last applied Work":   `{"kind":"Work",` + applied(`{"manifests":[`+secret+`]}`) + `}`,
		"audited merge patch": `{"objectRef":{"resource":"secrets"},"requestObject":{` + data + `}}`,
		"audited JSON patch":  `{"objectRef":{"resource":"secrets"},"requestObject":[{"op":"add","path":"/data/p","value":"` + encoded + `"}]}`,
	} {
		r := New()
		got := r.Object([]byte(raw))
		if text := string(got); !json.Valid(got) || strings.Contains(text, plain) || strings.Contains(text, encoded) || !strings.Contains(text, r.hash(plain)) {
			t.Errorf("%s: %s", name, got)
		}
		if got, want := r.Text("a "+plain+" b "+encoded), "a "+r.hash(plain)+" b "+r.hash(plain); got != want {
			t.Errorf("%s: text = %q, want %q", name, got, want)
		}
	}
	if got := New().Object([]byte(secret[:len(secret)-2])); strings.Contains(string(got), encoded) {
		t.Errorf("a cut Secret: %s", got)
	}
	if one, other := New(), New(); one.hash(plain) == other.hash(plain) {
		t.Error("two Redactors share a key")
	}
}

func TestObjectDropsOnlyManagedFields(t *testing.T) {
	for raw, want := range map[string]string{
		`{"metadata":{"managedFields":[{"a":"]"}],"name":"x"}}`:     `{"metadata":{"name":"x"}}`,
		`{"metadata":{"name":"x", "managedFields" : [] },"b":1}`:    `{"metadata":{"name":"x"},"b":1}`,
		`{"metadata":{"managedFields":null}}`:                       `{"metadata":{}}`,
		`{"kind":"ConfigMap","data":{"managedFields":"Secret"}}`:    "",
		`{"spec":{"resource":{"kind":"Secret","name":"password"}}}`: "",
	} {
		if want == "" {
			want = raw
		}
		if got := string(New().Object([]byte(raw))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTextSparesWhatIsPublicOrShort(t *testing.T) {
	r := New()
	r.Object([]byte(`{"kind":"Secret","type":"kubernetes.io/service-account-token","stringData":{"namespace":"karmada-cluster","pin":"true"}}`))
	const token = "eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJ4In0.c2ln"
	if got, want := r.Text("karmada-cluster true "+token), "karmada-cluster true "+r.hash(token); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
