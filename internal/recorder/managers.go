package recorder

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/fedrig/fedrig/harness/recording"
)

// manager is one entry of managedFields.
type manager struct {
	name, subresource string
	// time is in whole seconds, as text that sorts.
	time string
	// fields is the entry's fieldsV1.
	fields string
}

func readManagers(object []byte) []manager {
	var head struct {
		Metadata struct {
			ManagedFields []struct {
				Manager, Subresource, Time string
				FieldsV1                   json.RawMessage
			} `json:"managedFields"`
		} `json:"metadata"`
	}
	if json.Unmarshal(object, &head) != nil {
		return nil
	}
	var managers []manager
	for _, entry := range head.Metadata.ManagedFields {
		managers = append(managers, manager{entry.Manager, entry.Subresource, entry.Time, string(entry.FieldsV1)})
	}
	return managers
}

// lastManager returns who made the change from old to now, or "" if managedFields does not tell.
// A writer's entry gets a new time or new fields. One that only lost fields says nothing of who
// took them, and a write that only removes fields leaves no other trace.
func lastManager(old, now *state) string {
	candidates := slices.Clone(now.managers)
	switch {
	case old == nil:
	case slices.Equal(old.managers, now.managers) && old.terminating == now.terminating:
		// Somebody wrote their own fields twice in one second.
		changes := recording.Diff(old.object, now.object)
		candidates = slices.DeleteFunc(candidates, func(m manager) bool {
			return !slices.ContainsFunc(changes, func(change recording.FieldChange) bool { return m.owns(change.Field) })
		})
	default:
		candidates = slices.DeleteFunc(candidates, func(m manager) bool {
			return slices.ContainsFunc(old.managers, func(was manager) bool {
				return was == m || was.name == m.name && was.subresource == m.subresource && was.time == m.time && len(was.fields) > len(m.fields)
			})
		})
	}
	return latestManager(candidates)
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

// owns reports whether the entry holds the field or, for one inside a list, anything in that list.
func (m manager) owns(field string) bool {
	set := gjson.Parse(m.fields)
	for name := range strings.SplitSeq(strings.TrimPrefix(field, "/"), "/") {
		members := set.Map()
		next, listed := members["f:"+unescapePointer.Replace(name)]
		if !listed {
			for key := range members {
				if strings.HasPrefix(key, "k:") || strings.HasPrefix(key, "v:") {
					return true
				}
			}
			return len(members) == 0 // It is owned as a whole.
		}
		set = next
	}
	return true
}

// latestManager makes no guess between two who wrote in the same second: one taken for a step
// would excuse the other's churn.
func latestManager(managers []manager) string {
	if len(managers) == 0 {
		return ""
	}
	latest := slices.MaxFunc(managers, func(a, b manager) int { return strings.Compare(a.time, b.time) })
	if slices.ContainsFunc(managers, func(m manager) bool { return m.time == latest.time && m.name != latest.name }) {
		return ""
	}
	return latest.name
}
