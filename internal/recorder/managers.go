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
		managers = append(managers, manager{entry.Manager, entry.Subresource, entry.Time, crc32.ChecksumIEEE(entry.FieldsV1)})
	}
	return managers
}

// lastManager returns who most likely made the change from old to now, or "" if nothing tells.
// Of the entries that differ it is the latest; the others only lost fields to it. If none differs,
// somebody wrote the same fields twice in one second.
func lastManager(old, now *state) string {
	candidates := now.managers
	if old != nil {
		changed := slices.DeleteFunc(slices.Clone(now.managers), func(m manager) bool { return slices.Contains(old.managers, m) })
		switch {
		case len(changed) > 0:
			candidates = changed
		case len(now.managers) < len(old.managers), now.terminating && !old.terminating:
			return ""
		}
	}
	if len(candidates) == 0 {
		return ""
	}
	fresh := func(m manager) int {
		if old != nil && slices.ContainsFunc(old.managers, func(o manager) bool { return o.name == m.name && o.subresource == m.subresource && o.time == m.time }) {
			return 0
		}
		return 1
	}
	return slices.MaxFunc(candidates, func(a, b manager) int {
		if order := strings.Compare(a.time, b.time); order != 0 {
			return order
		}
		return fresh(a) - fresh(b)
	}).name
}
