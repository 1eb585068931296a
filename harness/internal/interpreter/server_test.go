package interpreter

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/fedrig/fedrig/harness/internal/match"
	"github.com/fedrig/fedrig/scenarios"
)

type answer struct {
	UID, PatchType string
	Successful     bool
	Patch          []byte
	Status         struct{ Message string }
}

// call starts a server, and asks it as Karmada does: by the URL and the CA in its configuration.
func call(t *testing.T, operation, expression string) (*Server, answer) {
	t.Helper()
	s, err := Start([]scenarios.Interpreter{{APIVersion: "a.io/v1", Kind: "App", Operations: map[string]string{operation: expression}}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	config := s.Configuration()["webhooks"].([]any)[0].(map[string]any)["clientConfig"].(map[string]any)
	ca, err := base64.StdEncoding.DecodeString(config["caBundle"].(string))
	roots := x509.NewCertPool()
	if err != nil || !roots.AppendCertsFromPEM(ca) {
		t.Fatalf("bad caBundle: %v", err)
	}
	changed := s.Changed()
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	reply, err := client.Post(config["url"].(string)+"?timeout=30s", "application/json",
		strings.NewReader(`{"request": {"uid": "u", "name": "web", "operation": "`+operation+`", "replicas": 3}}`))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = reply.Body.Close() }()
	var review struct{ Response answer }
	if err := json.NewDecoder(reply.Body).Decode(&review); err != nil {
		t.Fatal(err)
	}
	select {
	case <-changed:
	default:
		t.Error("the call was not announced")
	}
	return s, review.Response
}

func TestAPatchIsBytesOnTheWireAndAListInCalls(t *testing.T) {
	s, got := call(t, "ReviseReplica", "{'patch': [{'op': 'add', 'path': '/a', 'value': request.replicas / 2}]}")
	if !got.Successful || got.UID != "u" || got.PatchType != "JSONPatch" || string(got.Patch) != `[{"op":"add","path":"/a","value":1}]` || s.Err() != nil {
		t.Errorf("got %+v, %v", got, s.Err())
	}
	want := map[string]any{
		"metadata": map[string]any{"name": "call-1"},
		"request":  map[string]any{"replicas": 3},
		"response": map[string]any{"patch": []any{map[string]any{"value": 1}}},
	}
	calls := s.Calls()
	if len(calls) != 1 || !match.Matches(want, calls[0], nil) || match.NewSchemas(nil).Check(calls[0]) != nil {
		t.Errorf("got the calls %v", calls)
	}
}

func TestAnEmptyPatchAndARefusalAreNoFaults(t *testing.T) {
	if s, got := call(t, "Retain", "{'patch': []}"); !got.Successful || got.PatchType != "" || got.Patch != nil || s.Err() != nil {
		t.Errorf("got %+v, %v", got, s.Err())
	}
	if s, got := call(t, "Retain", "{'successful': false}"); got.Successful || got.Status.Message == "" || s.Err() != nil {
		t.Errorf("got %+v, %v", got, s.Err())
	}
}

func TestFaultsAreKept(t *testing.T) {
	for expression, cause := range map[string]string{
		"{'replicas': request.none}": "no such key: none",
		"{'replica': 1}":             `did you mean "replicas"?`,
		"{}":                         "the response needs replicas",
		"{'replicas': 1, 'patch': [{'op': 'add', 'path': '/kind'}]}": "may not replace",
	} {
		s, got := call(t, "InterpretReplica", expression)
		if got.Successful || s.Err() == nil || !strings.Contains(s.Err().Error(), cause) {
			t.Errorf("%s gave %+v, %v", expression, got, s.Err())
		}
	}
}
