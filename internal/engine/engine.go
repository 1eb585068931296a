// Package engine finds a container engine that kind can use.
package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/leash"
)

// The engines, by the names of their clients.
const (
	Docker = "docker"
	Podman = "podman"
)

// Remedy says what to do when there is no engine.
const Remedy = "Install docker or podman, start it, and check that 'docker info' or 'podman info' works for this user. Or use --backend fake, which needs neither."

const (
	// choiceVariable is the one by which kind's own command is told which engine to use.
	choiceVariable = "KIND_EXPERIMENTAL_PROVIDER"
	patience       = 4 * time.Second
)

// Find returns the first of docker and podman whose engine answers. A client alone is not enough.
func Find(ctx context.Context) (string, error) {
	names := []string{Docker, Podman}
	if chosen := os.Getenv(choiceVariable); slices.Contains(names, chosen) {
		names = []string{chosen}
	} else if chosen != "" {
		return "", fault.BadInput("%s is %q: fedrig knows docker and podman", choiceVariable, chosen)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("no answer within %s", patience))
	defer cancel()
	answers := make([]chan error, len(names))
	for i, name := range names {
		answers[i] = make(chan error, 1)
		go func() { answers[i] <- ask(ctx, name) }()
	}
	var reasons []string
	for i, name := range names {
		err := <-answers[i]
		if err == nil {
			return name, nil
		}
		reasons = append(reasons, name+": "+err.Error())
	}
	return "", fmt.Errorf("kind needs a container engine, and none answers (%s)", strings.Join(reasons, "; "))
}

func ask(ctx context.Context, name string) error {
	if _, err := exec.LookPath(name); err != nil {
		return errors.New("not on PATH")
	}
	version, err := run(ctx, name, "-v")
	if err != nil {
		return err
	}
	// podman can be installed under docker's name, and kind must drive it as podman.
	if !strings.HasPrefix(strings.ToLower(version), name+" version") {
		return fmt.Errorf("it calls itself %q", version)
	}
	_, err = run(ctx, name, "info")
	return err
}

func run(ctx context.Context, name, argument string) (string, error) {
	var stderr strings.Builder
	cmd := leash.Command(ctx, name, argument)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	switch complaint, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n"); {
	case err == nil:
		return strings.TrimSpace(string(output)), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case complaint != "":
		return "", errors.New(complaint)
	}
	return "", err
}
