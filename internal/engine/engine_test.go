package engine

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const (
	dockerUp   = `[ "$1" != -v ] || echo "Docker version 28.0.0"`
	dockerDown = `[ "$1" = -v ] && echo "Docker version 28.0.0" || { echo "Cannot connect to the Docker daemon" >&2; exit 1; }`
	podmanUp   = `[ "$1" != -v ] || echo "podman version 5.0.0"`
)

func standIns(t *testing.T, scripts map[string]string) {
	t.Helper()
	dir := t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
}

func TestFind(t *testing.T) {
	for name, test := range map[string]struct {
		scripts                 map[string]string
		chosen, want, complaint string
	}{
		"neither":                    {complaint: "docker: not on PATH; podman: not on PATH"},
		"a client with no engine":    {scripts: map[string]string{Docker: dockerDown}, complaint: "docker: Cannot connect to the Docker daemon"},
		"docker first":               {scripts: map[string]string{Docker: dockerUp, Podman: podmanUp}, want: Docker},
		"podman when docker is down": {scripts: map[string]string{Docker: dockerDown, Podman: podmanUp}, want: Podman},
		"podman under both names":    {scripts: map[string]string{Docker: podmanUp, Podman: podmanUp}, want: Podman},
		"podman by choice":           {scripts: map[string]string{Docker: dockerUp, Podman: podmanUp}, chosen: Podman, want: Podman},
		"an unknown choice":          {scripts: map[string]string{Docker: dockerUp}, chosen: "other", complaint: choiceVariable},
	} {
		t.Run(name, func(t *testing.T) {
			standIns(t, test.scripts)
			t.Setenv(choiceVariable, test.chosen)
			got, err := Find(t.Context())
			if got != test.want || (err == nil) != (test.complaint == "") || err != nil && !strings.Contains(err.Error(), test.complaint) {
				t.Errorf("got %q, %v; want %q, %q", got, err, test.want, test.complaint)
			}
		})
	}
}

func TestFindGivesUpOnAClientThatHangs(t *testing.T) {
	standIns(t, map[string]string{Docker: "exec /bin/sleep 3600"})
	t.Setenv(choiceVariable, "")
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := Find(ctx); err == nil || !strings.Contains(err.Error(), "docker: "+context.DeadlineExceeded.Error()) {
		t.Errorf("got %v", err)
	}
}
