package recording

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/fedrig/fedrig/internal/jsonvalue"
)

// FieldChange is one difference between two states of an object.
type FieldChange struct {
	// Field is a JSON Pointer with list keys for indexes: /spec/ports/http/port.
	Field string `json:"field"`
	// Before and After are empty where the field is absent.
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after,omitempty"`
	// Reordered is set when Field is a list whose order changed. For a keyed list, Before and
	// After then hold the keys.
	Reordered bool `json:"reordered,omitempty"`
}

// maxDepth is the depth below which values are compared whole.
const maxDepth = 64

// Diff lists the differences between two states of an object, sorted by field. Maps are compared
// leaf by leaf, lists of objects by key, and other lists whole. Null and an empty list count as
// absent. Fields that change with every write, such as resourceVersion, are left out.
func Diff(before, after json.RawMessage) []FieldChange {
	var d differ
	d.values("", gjson.ParseBytes(before), gjson.ParseBytes(after), 0)
	slices.SortStableFunc(d.changes, func(a, b FieldChange) int { return strings.Compare(a.Field, b.Field) })
	return d.changes
}

type differ struct{ changes []FieldChange }

func (d *differ) values(path string, a, b gjson.Result, depth int) {
	a, b = orAbsent(a), orAbsent(b)
	switch {
	case a.Raw == b.Raw:
	case depth > maxDepth:
		d.whole(path, a, b)
	case (a.IsObject() || !a.Exists()) && (b.IsObject() || !b.Exists()):
		d.maps(path, a, b, depth)
	case (a.IsArray() || !a.Exists()) && (b.IsArray() || !b.Exists()):
		d.lists(path, a, b, depth)
	default:
		d.whole(path, a, b)
	}
}

func orAbsent(value gjson.Result) gjson.Result {
	if jsonvalue.IsAbsent(value) {
		return gjson.Result{}
	}
	return value
}

func (d *differ) whole(path string, a, b gjson.Result) {
	if jsonvalue.Hash(a) != jsonvalue.Hash(b) {
		reordered := jsonvalue.UnorderedHash(a) == jsonvalue.UnorderedHash(b)
		d.changes = append(d.changes, FieldChange{Field: path, Before: raw(a), After: raw(b), Reordered: reordered})
	}
}

func raw(value gjson.Result) json.RawMessage {
	if !value.Exists() {
		return nil
	}
	return json.RawMessage(value.Raw)
}

func (d *differ) maps(path string, a, b gjson.Result, depth int) {
	before, after := a.Map(), b.Map()
	// An empty map can carry meaning, as in emptyDir: {}, but not in metadata.
	if len(before) == 0 && len(after) == 0 && path != "" && !strings.Contains(path, "/metadata") {
		d.whole(path, a, b)
	}
	for key, value := range before {
		if other := after[key]; value.Raw != other.Raw && !ignored(path, key) {
			d.values(path+"/"+escape(key), value, other, depth+1)
		}
	}
	for key, value := range after {
		if _, seen := before[key]; !seen && !ignored(path, key) {
			d.values(path+"/"+escape(key), gjson.Result{}, value, depth+1)
		}
	}
}

// ignored goes by the end of the path, so that it also holds for a manifest inside a Work.
func ignored(path, key string) bool {
	switch key {
	case "kind", "apiVersion":
		return path == "" // the items of a list come without them
	case "resourceVersion", "generation", "managedFields":
		return strings.HasSuffix(path, "/metadata") || strings.HasSuffix(path, "/targetRef")
	case "lastTransitionTime", "lastUpdateTime", "lastHeartbeatTime", "lastProbeTime":
		return strings.Contains(path, "/conditions/")
	case "endpoints.kubernetes.io/last-change-trigger-time":
		return strings.HasSuffix(path, "/metadata/annotations")
	}
	return false
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

func escape(key string) string { return pointerEscaper.Replace(key) }

func (d *differ) lists(path string, a, b gjson.Result, depth int) {
	before, after := a.Array(), b.Array()
	notObject := func(item gjson.Result) bool { return !item.IsObject() }
	if slices.ContainsFunc(before, notObject) || slices.ContainsFunc(after, notObject) {
		d.whole(path, a, b)
		return
	}
	name := path[strings.LastIndexByte(path, '/')+1:]
	beforeKeys, beforeKeyed := listKeys(name, before)
	afterKeys, afterKeyed := listKeys(name, after)
	if !beforeKeyed || !afterKeyed {
		if len(before) > 1 && jsonvalue.UnorderedHash(a) == jsonvalue.UnorderedHash(b) {
			d.whole(path, a, b)
			return
		}
		beforeKeys, afterKeys = indexes(len(before)), indexes(len(after))
	}
	d.items(path, keyedList{beforeKeys, before}, keyedList{afterKeys, after}, depth)
}

type keyedList struct {
	keys  []string
	items []gjson.Result
}

// items reports an item that came or went as one change, and looks inside those that stayed.
func (d *differ) items(path string, before, after keyedList, depth int) {
	unmatched := make(map[string]int, len(after.keys))
	for i, key := range after.keys {
		unmatched[key] = i
	}
	previous, reordered := -1, false
	for i, key := range before.keys {
		at, stayed := unmatched[key]
		if !stayed {
			d.whole(path+"/"+escape(key), before.items[i], gjson.Result{})
			continue
		}
		delete(unmatched, key)
		reordered = reordered || at < previous
		previous = at
		d.values(path+"/"+escape(key), before.items[i], after.items[at], depth+1)
	}
	for key, at := range unmatched {
		d.whole(path+"/"+escape(key), gjson.Result{}, after.items[at])
	}
	if reordered {
		from, _ := json.Marshal(before.keys) // strings always encode
		to, _ := json.Marshal(after.keys)
		d.changes = append(d.changes, FieldChange{Field: path, Before: from, After: to, Reordered: true})
	}
}

func indexes(n int) []string {
	keys := make([]string, n)
	for i := range keys {
		keys[i] = strconv.Itoa(i)
	}
	return keys
}

// listKeys reports false unless each item has a key of its own.
func listKeys(list string, items []gjson.Result) ([]string, bool) {
	keys := make([]string, len(items))
	seen := make(map[string]bool, len(items))
	for i, item := range items {
		key := itemKey(list, item)
		if key == "" || seen[key] {
			return nil, false
		}
		keys[i], seen[key] = key, true
	}
	return keys, true
}

func itemKey(list string, item gjson.Result) string {
	switch list {
	case "endpoints", "addresses", "notReadyAddresses":
		// An IP is reused at once, so it serves only where there is no pod.
		return firstOf(item, "targetRef.name", "ip", "addresses.0", "type", "name")
	case "subsets":
		var ports []string
		for _, port := range item.Get("ports").Array() {
			ports = append(ports, itemKey("ports", port))
		}
		slices.Sort(ports)
		return strings.Join(ports, ",")
	case "ports":
		return firstOf(item, "name", "port", "containerPort")
	case "conditions":
		return firstOf(item, "type")
	case "taints", "tolerations":
		return firstOf(item, "key") + ":" + firstOf(item, "effect")
	}
	return firstOf(item, "name", "clusterName")
}

func firstOf(item gjson.Result, paths ...string) string {
	for _, path := range paths {
		if value := item.Get(path); value.Type != gjson.JSON && value.String() != "" {
			return value.String()
		}
	}
	return ""
}
