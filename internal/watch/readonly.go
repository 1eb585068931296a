package watch

import (
	"fmt"
	"net/http"
	"strings"
)

// readOnly lets through nothing but reads of discovery and of whole collections other than Secrets,
// whatever the credentials would allow. Not every GET is harmless: exec and proxy are GETs too.
type readOnly struct {
	next http.RoundTripper
	// prefix is the path in the server's address, as behind Karmada's cluster proxy.
	prefix string
}

func (t readOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	path, underPrefix := strings.CutPrefix(request.URL.Path, t.prefix)
	if request.Method != http.MethodGet || !underPrefix || !readable(path) {
		return nil, fmt.Errorf("fedrig watch is read-only and reads no Secrets: refusing %s %s", request.Method, request.URL.Path)
	}
	return t.next.RoundTrip(request)
}

// WrappedRoundTripper lets client-go reach the connections underneath.
func (t readOnly) WrappedRoundTripper() http.RoundTripper { return t.next }

func readable(path string) bool {
	parts := strings.Split(strings.Trim(path, "/"), "/")
	switch parts[0] {
	case "version", "readyz":
		return len(parts) == 1
	case "api": // api/VERSION/RESOURCE
		return len(parts) <= 3 && parts[len(parts)-1] != "secrets"
	case "apis": // apis/GROUP/VERSION/RESOURCE
		return len(parts) <= 4
	}
	return false
}
