package interpreter

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/fedrig/fedrig/internal/celexpr"
	"github.com/fedrig/fedrig/internal/spelling"
)

var (
	responseFields = []string{
		"uid", "successful", "status", "patch", "patchType", "replicas", "replicaRequirements", "components",
		"dependencies", "rawStatus", "healthy",
	}
	// Without these Karmada drops the response, and says so only in its log.
	requiredField = map[string]string{"InterpretReplica": "replicas", "InterpretStatus": "rawStatus", "InterpretHealth": "healthy"}
)

// respond evaluates an operation and fills in what every response needs, but for its uid.
func respond(program *celexpr.Program, operation string, request map[string]any) (map[string]any, error) {
	result, err := program.Eval(map[string]any{"request": request})
	if err != nil {
		return nil, err
	}
	response, ok := result.(map[string]any)
	if !ok {
		return nil, errors.New("the expression must give a map")
	}
	if _, err := json.Marshal(response); err != nil {
		return nil, err
	}
	for _, field := range slices.Sorted(maps.Keys(response)) {
		if !slices.Contains(responseFields, field) {
			return nil, fmt.Errorf("a response has no field %q%s", field, spelling.Hint(field, responseFields))
		}
	}
	if response["successful"] == false {
		if response["status"] == nil {
			response["status"] = refusal(errors.New("refused by the scenario"))["status"]
		}
		return response, nil
	}
	response["successful"] = true
	if field, ok := requiredField[operation]; ok && response[field] == nil {
		return nil, fmt.Errorf("the response needs %s", field)
	}
	if err := checkPatch(response["patch"]); err != nil {
		return nil, err
	}
	delete(response, "patchType")
	if patch, _ := response["patch"].([]any); len(patch) > 0 {
		response["patchType"] = "JSONPatch"
	}
	return response, nil
}

func checkPatch(patch any) error {
	malformed := errors.New("patch must be a list of JSON Patch operations, each with op and path")
	operations, isList := patch.([]any)
	if !isList && patch != nil {
		return malformed
	}
	for _, operation := range operations {
		fields, _ := operation.(map[string]any)
		path, hasPath := fields["path"].(string)
		if !hasPath || fields["op"] == nil {
			return malformed
		}
		// The check of untrusted scenarios goes by an interpreter's kind.
		if fields["op"] != "test" && (path == "" || path == "/kind" || path == "/apiVersion") {
			return errors.New("a patch may not replace the object's apiVersion or kind")
		}
	}
	return nil
}

func refusal(err error) map[string]any {
	return map[string]any{
		"successful": false,
		"status":     map[string]any{"code": int64(http.StatusInternalServerError), "message": err.Error()},
	}
}

// onTheWire returns the response as Karmada reads it, with the patch as bytes.
func onTheWire(response map[string]any) map[string]any {
	wire := maps.Clone(response)
	delete(wire, "patch")
	if response["patchType"] != nil {
		wire["patch"], _ = json.Marshal(response["patch"]) // respond has marshalled it once
	}
	return wire
}
