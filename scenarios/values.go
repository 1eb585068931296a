package scenarios

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
)

// Duration is a length of time, written as 500ms, 10s or 1m30s.
type Duration struct{ time.Duration }

// Capacity maps the names of resources to quantities.
type Capacity map[string]string

// Taint is a taint of a node or a member, written as key=value:Effect, as key:Effect or as a map.
type Taint struct {
	Key    string `json:"key"`
	Value  string `json:"value,omitempty"`
	Effect string `json:"effect"`
}

// String returns the taint as kubectl writes it.
func (t Taint) String() string {
	if t.Value == "" {
		return t.Key + ":" + t.Effect
	}
	return t.Key + "=" + t.Value + ":" + t.Effect
}

// Range is a set of releases: comparisons joined by spaces, such as ">=1.10 <1.14".
type Range string

var newest = semver.New(1<<31, 0, 0, "", "")

// Contains reports whether the range holds a version. The empty range holds all. A prerelease or a
// pseudo-version counts as its release, and a version that is unknown counts as the newest.
func (r Range) Contains(version string) bool {
	if r == "" {
		return true
	}
	constraints, err := r.constraints()
	if err != nil {
		return false
	}
	release := newest
	// Go and Karmada both stamp v0.0.0 on a build whose release they do not know.
	if v, err := semver.NewVersion(version); err == nil && v.Major()+v.Minor()+v.Patch() > 0 {
		release = semver.New(v.Major(), v.Minor(), v.Patch(), "", "")
	}
	return constraints.Check(release)
}

var prerelease = regexp.MustCompile(`\d-\w`)

func (r Range) constraints() (*semver.Constraints, error) {
	constraints, err := semver.NewConstraint(strings.TrimSpace(string(r)))
	if err != nil || prerelease.MatchString(string(r)) {
		return nil, fmt.Errorf("%q is not a range of releases, such as \">=1.10 <1.14\"", string(r))
	}
	return constraints, nil
}
