package binaries

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/fedrig/fedrig/internal/leash"
)

// module is a main module in which a source's programs can be built.
type module struct {
	dir string
	// sourceDir is the project's own tree.
	sourceDir string
}

func (s *source) prepareModule(ctx context.Context, scratch string, packages []string) (module, error) {
	if s.checkout != "" {
		return module{dir: s.checkout, sourceDir: s.checkout}, nil
	}
	if s.lock != "" {
		for _, extension := range []string{".mod", ".sum"} {
			content, err := locks.ReadFile("locks/" + s.lock + extension)
			if err != nil {
				return module{}, err
			}
			if err := os.WriteFile(filepath.Join(scratch, "go"+extension), content, 0o644); err != nil {
				return module{}, err
			}
		}
	}
	project, err := download(ctx, scratch, s.module+"@"+s.query)
	if err != nil || s.lock != "" {
		return module{dir: scratch, sourceDir: project.Dir}, err
	}

	upstream, err := os.ReadFile(project.GoMod)
	if err != nil {
		return module{}, err
	}
	goMod, err := toolModule(upstream, s.module, project.Version)
	if err != nil {
		return module{}, err
	}
	if err := os.WriteFile(filepath.Join(scratch, "go.mod"), goMod, 0o644); err != nil {
		return module{}, err
	}
	// Unlike go mod tidy, this fetches only what the programs import.
	_, err = runGo(ctx, scratch, append([]string{"list", "-mod=mod", "-deps"}, packages...)...)
	return module{dir: scratch, sourceDir: project.Dir}, err
}

// toolModule returns a go.mod that builds a project as its own go.mod does. Replacements hold only
// in a main module, so they are carried over; Kubernetes' staging folders become their releases.
func toolModule(upstream []byte, path, version string) ([]byte, error) {
	project, err := modfile.Parse("go.mod", upstream, nil)
	if err != nil {
		return nil, err
	}
	tool := &modfile.File{}
	err = errors.Join(tool.AddModuleStmt("fedrig.invalid/programs"), tool.AddRequire(path, version))
	if project.Go != nil {
		err = errors.Join(err, tool.AddGoStmt(project.Go.Version))
	}
	for _, replace := range project.Replace {
		target := replace.New
		if strings.HasPrefix(target.Path, "./staging/") {
			target.Path, target.Version = replace.Old.Path, "v0"+strings.TrimPrefix(version, "v1")
		}
		if target.Version != "" {
			err = errors.Join(err, tool.AddReplace(replace.Old.Path, replace.Old.Version, target.Path, target.Version))
		}
	}
	if err != nil {
		return nil, err
	}
	return tool.Format()
}

type downloaded struct{ Version, Dir, GoMod, Error string }

func download(ctx context.Context, dir, query string) (downloaded, error) {
	var result downloaded
	output, err := runGo(ctx, dir, "mod", "download", "-json", query)
	if decodeErr := json.Unmarshal(output, &result); err == nil {
		err = decodeErr
	}
	if result.Error != "" {
		err = fmt.Errorf("cannot download %s: %s", query, result.Error)
	}
	return result, err
}

func goCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := leash.Command(ctx, "go", args...)
	cmd.Dir = dir
	// A lazier collector in the compiler trades memory for time.
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOGC=400", "GOWORK=off", "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
	return cmd
}

func runGo(ctx context.Context, dir string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := goCommand(ctx, dir, args...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return output, fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return output, nil
}
