// Package interpreter serves a scenario's resource interpreter webhooks to Karmada over HTTPS.
package interpreter

import (
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/fedrig/fedrig/internal/celexpr"
	"github.com/fedrig/fedrig/scenarios"
)

const (
	karmadaConfigVersion = "config.karmada.io/v1alpha1"
	// A request holds up to two objects, and a status from each member.
	maxRequestBytes = 32 << 20
	timeoutSeconds  = 30
)

// Server is a running webhook. It is safe for concurrent use.
type Server struct {
	http    *http.Server
	url     string
	caPEM   []byte
	hooks   []hook
	stopped chan struct{}

	mu      sync.Mutex
	calls   []map[string]any
	changed chan struct{}
	err     error
}

// hook is the operations served for one kind.
type hook struct {
	kind       schema.GroupVersionKind
	operations map[string]*celexpr.Program
}

// Start serves the interpreters on a free port of 127.0.0.1, with a certificate of its own.
func Start(interpreters []scenarios.Interpreter) (*Server, error) {
	s := &Server{changed: make(chan struct{}), stopped: make(chan struct{})}
	mux := http.NewServeMux()
	for i, interpreter := range interpreters {
		h := hook{schema.FromAPIVersionAndKind(interpreter.APIVersion, interpreter.Kind), map[string]*celexpr.Program{}}
		for operation, source := range interpreter.Operations {
			program, err := celexpr.Response(source)
			if err != nil {
				return nil, fmt.Errorf("%s for %s: %w", operation, interpreter.Kind, err)
			}
			h.operations[operation] = program
		}
		s.hooks = append(s.hooks, h)
		mux.HandleFunc(fmt.Sprintf("POST /%d", i), func(w http.ResponseWriter, r *http.Request) { s.serve(h, w, r) })
	}
	certificate, caPEM, err := newCertificate()
	if err != nil {
		return nil, fmt.Errorf("making the interpreter webhook's certificate: %w", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the interpreter webhook: %w", err)
	}
	s.url, s.caPEM = "https://"+listener.Addr().String(), caPEM
	s.http = &http.Server{
		Handler:           mux,
		TLSConfig:         &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12},
		ReadHeaderTimeout: timeoutSeconds * time.Second,
		// A component that is killed in mid-handshake is no news.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	go func() {
		defer close(s.stopped)
		if err := s.http.ServeTLS(listener, "", ""); !errors.Is(err, http.ErrServerClosed) {
			s.record(nil, fmt.Errorf("the interpreter webhook stopped: %w", err))
		}
	}()
	return s, nil
}

// Configuration returns the ResourceInterpreterWebhookConfiguration that leads Karmada here.
func (s *Server) Configuration() map[string]any {
	webhooks := []any{}
	for i, h := range s.hooks {
		var operations []any
		for _, operation := range slices.Sorted(maps.Keys(h.operations)) {
			operations = append(operations, operation)
		}
		webhooks = append(webhooks, map[string]any{
			"name":         fmt.Sprintf("interpreter-%d.fedrig.local", i),
			"clientConfig": map[string]any{"url": fmt.Sprintf("%s/%d", s.url, i), "caBundle": base64.StdEncoding.EncodeToString(s.caPEM)},
			"rules": []any{map[string]any{
				"operations":  operations,
				"apiGroups":   []any{h.kind.Group},
				"apiVersions": []any{h.kind.Version},
				"kinds":       []any{h.kind.Kind},
			}},
			"interpreterContextVersions": []any{"v1alpha1"},
			"timeoutSeconds":             int64(timeoutSeconds),
		})
	}
	return map[string]any{
		"apiVersion": karmadaConfigVersion,
		"kind":       "ResourceInterpreterWebhookConfiguration",
		"metadata":   map[string]any{"name": "fedrig"},
		"webhooks":   webhooks,
	}
}

// Calls returns the calls so far as InterpreterCall objects, oldest first. They must not be changed.
func (s *Server) Calls() []map[string]any {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Changed returns a channel that is closed at the next call. Take it before reading Calls.
func (s *Server) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

// Err returns the first failure of an expression, or of its result to be a response.
func (s *Server) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// Close stops the server and frees its port.
func (s *Server) Close() {
	_ = s.http.Close() // it fails only if the listener is closed already
	<-s.stopped
}

func (s *Server) serve(h hook, w http.ResponseWriter, r *http.Request) {
	var review map[string]any
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err == nil {
		err = kjson.Unmarshal(body, &review)
	}
	request, _ := review["request"].(map[string]any)
	operation, _ := request["operation"].(string)
	program := h.operations[operation]
	if err != nil || program == nil {
		http.Error(w, "not a ResourceInterpreterContext with an operation that is served here", http.StatusBadRequest)
		return
	}
	response, err := respond(program, operation, request)
	if err != nil {
		err = fmt.Errorf("the interpreter's %s for %s %q: %w", operation, h.kind.Kind, request["name"], err)
		response = refusal(err)
	}
	response["uid"] = request["uid"]
	s.record(map[string]any{"request": request, "response": response}, err)

	w.Header().Set("Content-Type", "application/json")
	// Karmada asks again if the answer does not reach it.
	_ = json.NewEncoder(w).Encode(map[string]any{
		"apiVersion": karmadaConfigVersion, "kind": "ResourceInterpreterContext", "response": onTheWire(response),
	})
}

func (s *Server) record(call map[string]any, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if call != nil {
		call["apiVersion"], call["kind"] = "fedrig/v1", "InterpreterCall"
		call["metadata"] = map[string]any{"name": fmt.Sprintf("call-%d", len(s.calls)+1)}
		s.calls = append(s.calls, call)
	}
	if s.err == nil {
		s.err = err
	}
	close(s.changed)
	s.changed = make(chan struct{})
}
