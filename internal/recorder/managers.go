package recorder

import (
	"encoding/json"
	"hash/crc32"
	"slices"
	"strings"
)

// manager is one entry of managedFields.
type manager struct {
	name, subresource string
	// time is in whole seconds, as text that sorts.
	time   string
	fields uint32
	size   int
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
		managers = append(managers, manager{entry.Manager, entry.Subresource, entry.Time, crc32.ChecksumIEEE(entry.FieldsV1), len(entry.FieldsV1)})
	}
	return managers
}

// lastManager returns who made the change from old to now, or "" if managedFields does not tell.
// A writer's entry gets a new time or new fields. One that only lost fields says nothing of who
// took them, and a write that only removes fields leaves no other trace.
func lastManager(old, now *state) string {
	if old == nil {
		return latestManager(now.managers)
	}
	if slices.Equal(old.managers, now.managers) && old.terminating == now.terminating {
		// Somebody wrote their own fields twice in one second.
		return latestManager(now.managers)
	}
	return latestManager(slices.DeleteFunc(slices.Clone(now.managers), func(m manager) bool {
		return slices.ContainsFunc(old.managers, func(was manager) bool {
			return was == m || was.name == m.name && was.subresource == m.subresource && was.time == m.time && was.size > m.size
		})
	}))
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
