package watch

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/fedrig/fedrig/harness/recording"
)

type passThrough struct{}

func (passThrough) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{Body: http.NoBody}, nil
}

func TestOnlyHarmlessReadsLeaveTheProcess(t *testing.T) {
	const proxy = "/apis/cluster.karmada.io/v1alpha1/clusters/member1/proxy"
	for _, test := range []struct {
		method, prefix, path string
		allowed              bool
	}{
		{http.MethodGet, "", "/apis", true},
		{http.MethodGet, "", "/api/v1/services?watch=true", true},
		{http.MethodGet, "", "/apis/apps/v1/deployments", true},
		{http.MethodGet, proxy, proxy + "/api/v1/services", true},
		{http.MethodGet, proxy, proxy + "/api/v1/secrets", false},
		{http.MethodGet, "", "/api/v1/secrets", false},
		{http.MethodGet, "", "/api/v1/namespaces/a/secrets/b", false},
		{http.MethodGet, "", "/api/v1/namespaces/a/pods/b/exec", false},
		{http.MethodGet, "", proxy + "/api/v1/services", false},
		{http.MethodPost, "", "/api/v1/namespaces", false},
		{http.MethodPut, "", "/api/v1/nodes", false},
		{http.MethodPatch, "", "/api/v1/nodes", false},
		{http.MethodDelete, "", "/api/v1/nodes", false},
	} {
		response, err := readOnly{next: passThrough{}, prefix: test.prefix}.RoundTrip(httptest.NewRequest(test.method, test.path, nil))
		if err == nil {
			err = response.Body.Close()
		}
		if (err == nil) != test.allowed {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}

func TestWorksAreKeptByWhatTheyCarry(t *testing.T) {
	keep := Options{Namespaces: []string{"shop"}}.keep()
	for manifest, want := range map[string]bool{
		`{"kind":"Service","metadata":{"namespace":"shop"}}`:  true,
		`{"kind":"Service","metadata":{"namespace":"other"}}`: false,
		`{"kind":"Namespace","metadata":{"name":"shop"}}`:     true,
		`{"kind":"Namespace","metadata":{"name":"other"}}`:    false,
		`{"kind":"Secret","metadata":{"namespace":"shop"}}`:   false,
	} {
		if got := keep(recording.Ref{Kind: "Work", Namespace: "karmada-es-member1"}, []byte(`{"spec":{"workload":{"manifests":[`+manifest+`]}}}`)); got != want {
			t.Errorf("%s: got %t", manifest, got)
		}
	}
}

func TestOnlyTemplatesAndPoliciesAreDeletedByHand(t *testing.T) {
	template := recording.Ref{Cluster: recording.ControlPlane, Kind: "Service"}
	for name, test := range map[string]struct {
		ref    recording.Ref
		verb   recording.Verb
		object string
		want   bool
	}{
		"a template":          {template, recording.Delete, `{}`, true},
		"held by a finalizer": {template, recording.Update, `{"metadata":{"deletionTimestamp":"now"}}`, true},
		"only changed":        {template, recording.Update, `{}`, false},
		"with an owner":       {template, recording.Delete, `{"metadata":{"ownerReferences":[{}]}}`, false},
		"a Work":              {recording.Ref{Cluster: recording.ControlPlane, Group: "work.karmada.io", Kind: "Work"}, recording.Delete, `{}`, false},
		"a member's copy":     {recording.Ref{Cluster: "member1", Kind: "Service"}, recording.Delete, `{}`, false},
	} {
		if got := deletedByHand(&recording.Change{Ref: test.ref, Verb: test.verb, Object: []byte(test.object)}); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
