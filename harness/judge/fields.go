package judge

import "strings"

const appliedPlacement = "/metadata/annotations/policy.karmada.io~1applied-placement"

// under reports whether the field is the parent or lies in it.
func under(field, parent string) bool {
	rest, found := strings.CutPrefix(field, parent)
	return found && (rest == "" || rest[0] == '/')
}

// inManifest returns a field of a Work's manifest as the member's object knows it, and any other as it is.
func inManifest(field string) string {
	if rest, found := strings.CutPrefix(field, "/spec/workload/manifests/"); found {
		if i := strings.IndexByte(rest, '/'); i >= 0 {
			return rest[i:]
		}
	}
	return field
}

func isStatus(field string) bool { return under(inManifest(field), "/status") }

// isContent is true for the spec, and for what stands in its place in kinds without one.
func isContent(field string) bool { return !isStatus(field) && !under(inManifest(field), "/metadata") }

var pointerUnescaper = strings.NewReplacer("~1", "/", "~0", "~")

// metadataKey returns the key of a label or an annotation, and "" for any other field.
func metadataKey(field string) string {
	field = inManifest(field)
	key, found := strings.CutPrefix(field, "/metadata/labels/")
	if !found {
		key, found = strings.CutPrefix(field, "/metadata/annotations/")
	}
	if !found {
		return ""
	}
	return pointerUnescaper.Replace(key)
}

// isDigest is true for the annotations that sum up other fields, and so follow any of them.
func isDigest(field string) bool {
	switch metadataKey(field) {
	case "kubectl.kubernetes.io/last-applied-configuration",
		"resourcetemplate.karmada.io/managed-labels", "resourcetemplate.karmada.io/managed-annotations":
		return true
	}
	return false
}

// isKarmadasMark is true for what Karmada itself puts on a template, and a replace drops.
func isKarmadasMark(field string) bool {
	switch key := metadataKey(field); key {
	case "resourcetemplate.karmada.io/retain-replicas", "resourcetemplate.karmada.io/deletion-protected",
		"work.karmada.io/conflict-resolution", "namespace.karmada.io/skip-auto-propagation":
		return false // users set these
	default:
		return strings.Contains(key, "karmada.io/") || field == "/metadata/finalizers"
	}
}

// isMembership is true for the fields of Endpoints and slices that list the endpoints.
func isMembership(field string) bool {
	field = inManifest(field)
	return under(field, "/endpoints") || under(field, "/subsets")
}
