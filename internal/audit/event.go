// Package audit reads Kubernetes audit events and says who wrote what.
package audit

import (
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// Groups that fedrig puts in the certificates it issues.
const (
	// StepGroup marks a user whose writes are a step's own.
	StepGroup = "fedrig:steps"
	// NamedGroup marks a user whose name is that of its program.
	NamedGroup = "fedrig:writers"
)

// Event holds the fields of an audit.k8s.io/v1 Event that fedrig reads.
type Event struct {
	Level      string `json:"level"`
	AuditID    string `json:"auditID"`
	Stage      string `json:"stage"`
	RequestURI string `json:"requestURI"`
	Verb       string `json:"verb"`
	UserAgent  string `json:"userAgent"`
	User       User   `json:"user"`
	// Impersonated is whom User acted as, if anybody.
	Impersonated User `json:"impersonatedUser"`
	ObjectRef    struct {
		APIGroup    string `json:"apiGroup"`
		Resource    string `json:"resource"`
		Subresource string `json:"subresource"`
		Namespace   string `json:"namespace"`
		Name        string `json:"name"`
	} `json:"objectRef"`
	ResponseStatus struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	} `json:"responseStatus"`
	ResponseObject json.RawMessage `json:"responseObject"`
	Received       time.Time       `json:"requestReceivedTimestamp"`
	Completed      time.Time       `json:"stageTimestamp"`
}

// User is who made a request.
type User struct {
	Username string   `json:"username"`
	Groups   []string `json:"groups"`
}

func (e *Event) actor() User {
	if e.Impersonated.Username != "" {
		return e.Impersonated
	}
	return e.User
}

// IsWrite reports whether the event is the last stage of a request that could change an object.
func (e *Event) IsWrite() bool {
	switch e.Verb {
	case "create", "update", "patch", "delete", "deletecollection":
		return e.Stage == "ResponseComplete" && e.ObjectRef.Resource != "" && !strings.Contains(e.RequestURI, "dryRun=All")
	}
	return false
}

// ByStep reports whether a scenario's step made the request.
func (e *Event) ByStep() bool { return slices.Contains(e.actor().Groups, StepGroup) }

// Writer names the program behind the request. Kubernetes' controllers share a program and are
// told apart by the end of their user agent.
func (e *Event) Writer() string {
	program, _, _ := strings.Cut(e.UserAgent, "/")
	if program == "" || program == "Go-http-client" || slices.Contains(e.actor().Groups, NamedGroup) {
		program = e.actor().Username
	}
	if program != "kube-controller-manager" {
		return program
	}
	// kube-controller-manager/v1.35.4 (linux/amd64) kubernetes/abc1234/endpoint-controller
	_, build, _ := strings.Cut(e.UserAgent, " kubernetes/")
	_, controller, found := strings.Cut(build, "/")
	if !found {
		return program
	}
	return program + "/" + controller[strings.LastIndex(controller, ":")+1:]
}
