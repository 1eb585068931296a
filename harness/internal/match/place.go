package match

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// place is what matching needs to know of where it is in an object.
type place struct {
	// key is the nearest map key, and parent the one before it.
	key, parent string
	// ahead holds what is left of each exact field that may lie further down.
	ahead [][]string
	// named is set at an exact field, and exact at and under one.
	named, exact bool
}

var (
	unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")
	escapePointer   = strings.NewReplacer("~", "~0", "/", "~1")
)

func root(exact []string) place {
	var at place
	for _, field := range exact {
		var path []string
		if field = strings.Trim(field, "/"); field != "" {
			for segment := range strings.SplitSeq(field, "/") {
				path = append(path, unescapePointer.Replace(segment))
			}
		}
		at.follow(path)
	}
	return at
}

func (p *place) follow(rest []string) {
	if len(rest) == 0 {
		p.named, p.exact = true, true
	} else {
		p.ahead = append(p.ahead, rest)
	}
}

func (p place) field(key string) place {
	next := place{key: key, parent: p.key, exact: p.exact}
	for _, path := range p.ahead {
		if path[0] == key {
			next.follow(path[1:])
		}
	}
	return next
}

// item is the place where the pattern's item i meets the object's element j. An index counts the
// pattern's items, as the order of elements means nothing; past their end it counts elements.
func (p place) item(items []any, i, j int, element any) place {
	next := place{key: p.key, parent: p.parent, exact: p.exact}
	for _, path := range p.ahead {
		index, err := strconv.Atoi(path[0])
		byIndex := err == nil && (index == i || index >= len(items) && index == j)
		if byIndex || path[0] == "*" || slices.Contains(listKeys(element), path[0]) {
			next.follow(path[1:])
		}
		next.follow(path) // the list's segment may be left out
	}
	return next
}

// listKeys returns the names by which a FIELD may address an element, the most usual first.
func listKeys(element any) []string {
	fields, _ := element.(map[string]any)
	var keys []string
	for _, holder := range []any{fields["targetRef"], fields, fields["metadata"]} {
		holder, _ := holder.(map[string]any)
		for _, field := range []string{"name", "clusterName", "type", "key", "mountPath", "port", "containerPort", "ip", "uid"} {
			if value := holder[field]; value != nil && isScalar(value) && value != "" {
				keys = append(keys, fmt.Sprint(value))
			}
		}
	}
	if fields["key"] != nil && fields["effect"] != nil { // a taint or a toleration
		keys = append(keys, fmt.Sprintf("%v:%v", fields["key"], fields["effect"]))
	}
	if addresses, _ := fields["addresses"].([]any); len(addresses) > 0 && isScalar(addresses[0]) { // an endpoint
		keys = append(keys, fmt.Sprint(addresses[0]))
	}
	if ports, _ := fields["ports"].([]any); len(keys) == 0 && len(ports) > 0 { // a subset of an Endpoints
		var names []string
		for _, port := range ports {
			names = append(names, append(listKeys(port), "")[0])
		}
		slices.Sort(names)
		keys = append(keys, strings.Join(names, ","))
	}
	return keys
}

// closed reports whether a list may have no elements beyond those wanted.
func (p place) closed(want []any) bool { return p.exact || len(want) == 0 }

// mayBeAbsent reports whether a missing map is taken as an empty one. A bare {}, as in emptyDir: {},
// asks for the field to be there, except where the API server drops empty maps.
func (p place) mayBeAbsent(want map[string]any) bool { return len(want) > 0 || textMaps[p.key] }

// furtherKeys returns the keys that an exact map should not have. An exact field that has lists
// under it is a prefix for those, and leaves the map open.
func (p place) furtherKeys(want, got map[string]any) []string {
	if !p.named || holdsList(want) {
		return nil
	}
	var further []string
	for key, value := range got {
		if _, wanted := want[key]; !wanted && value != nil {
			further = append(further, key)
		}
	}
	slices.Sort(further)
	return further
}

func holdsList(value any) bool {
	if fields, isMap := value.(map[string]any); isMap {
		for _, field := range fields {
			if holdsList(field) {
				return true
			}
		}
	}
	_, isList := value.([]any)
	return isList
}
