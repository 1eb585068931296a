// Package jsonvalue compares JSON values by meaning rather than by text, without decoding them.
package jsonvalue

import (
	"hash/maphash"
	"strings"

	"github.com/tidwall/gjson"
)

// maxDepth is the depth below which text is hashed as it stands, which keeps the cost linear.
const maxDepth = 64

var seed = maphash.MakeSeed()

// IsAbsent reports whether the value is missing, null or an empty list, which Kubernetes treats alike.
func IsAbsent(value gjson.Result) bool {
	return value.Type == gjson.Null || value.IsArray() && strings.HasPrefix(strings.TrimSpace(value.Raw[1:]), "]")
}

// Hash is equal, within one process, for values that differ only in spacing, escapes, the order
// of keys, and absent members.
func Hash(value gjson.Result) uint64 { return hash(value, true, 0) }

// UnorderedHash is like Hash, and also disregards the order of every list.
func UnorderedHash(value gjson.Result) uint64 { return hash(value, false, 0) }

func hash(value gjson.Result, ordered bool, depth int) uint64 {
	switch {
	case IsAbsent(value):
		return 0
	case value.Type == gjson.String:
		return maphash.String(seed, value.Str) + 1
	case value.Type != gjson.JSON || depth > maxDepth:
		return maphash.String(seed, value.Raw)
	}
	isList := value.IsArray()
	sum, index := uint64(value.Raw[0]), uint64(0)
	value.ForEach(func(key, item gjson.Result) bool {
		place := index
		if ordered {
			index++
		}
		if !isList {
			place = maphash.String(seed, key.Str)
		}
		if content := hash(item, ordered, depth+1); isList || content != 0 {
			sum += maphash.Comparable(seed, [2]uint64{place, content})
		}
		return true
	})
	return sum
}
