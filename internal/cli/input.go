package cli

import (
	"bufio"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/fedrig/fedrig/harness/recording"
	"github.com/fedrig/fedrig/internal/auditlog"
	"github.com/fedrig/fedrig/internal/fault"
)

var (
	clusterPrefix  = regexp.MustCompile(`^[\w.-]+=`)
	recordingStart = regexp.MustCompile(`^\x{FEFF}?\s*\{\s*"header"`)
)

// input is an open recording or audit log.
type input struct {
	path        string
	file        *os.File
	text        *bufio.Reader
	isRecording bool
}

// splitClusterArg takes CLUSTER=FILE apart, unless the whole is the name of a file.
func splitClusterArg(arg string) (cluster, path string) {
	if _, err := os.Stat(arg); err == nil || !clusterPrefix.MatchString(arg) {
		return "", arg
	}
	cluster, path, _ = strings.Cut(arg, "=")
	if cluster == "karmada-apiserver" { // as Karmada's own kubeconfig calls it
		cluster = recording.ControlPlane
	}
	return cluster, path
}

// openInput opens a file, plain or gzip, or the one recording in a folder.
func openInput(path string) (*input, error) {
	path, err := findRecording(path)
	if err != nil {
		return nil, err
	}
	in := &input{path: path}
	if in.file, err = os.Open(path); err != nil {
		return nil, fault.BadInput("%w", err)
	}
	if in.text, err = auditlog.Unzip(in.file); err != nil {
		in.close()
		return nil, fault.BadInput("%s: %w", path, err)
	}
	start, _ := in.text.Peek(64)
	in.isRecording = recordingStart.Match(start) || filepath.Base(path) == recording.FileName
	return in, nil
}

func findRecording(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return path, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return "", fault.BadInput("%w", err)
	}
	var found []string
	for _, entry := range entries {
		inner := filepath.Join(path, entry.Name())
		if entry.Name() == recording.FileName {
			return inner, nil
		}
		if _, err := os.Stat(filepath.Join(inner, recording.FileName)); err == nil {
			found = append(found, inner)
		}
	}
	switch len(found) {
	case 0:
		return "", fault.BadInput("the folder %s holds no %s", path, recording.FileName)
	case 1:
		return filepath.Join(found[0], recording.FileName), nil
	}
	return "", fault.BadInput("the folder %s holds %d recordings: name one, such as %s", path, len(found), found[0])
}

func (in *input) close() { _ = in.file.Close() }

func (in *input) replay(ctx context.Context, emit func(recording.Entry)) error {
	for entry, err := range recording.Read(in.text) {
		if err != nil {
			return fault.BadInput("%s: %w", in.path, err)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		emit(entry)
	}
	return nil
}

// liesIn reports whether the file is somewhere in the folder, by whatever links either is named.
func liesIn(file, folder string) bool {
	target, statErr := os.Stat(folder)
	path, err := filepath.Abs(file)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	for statErr == nil && err == nil && path != filepath.Dir(path) {
		path = filepath.Dir(path)
		if info, err := os.Stat(path); err == nil && os.SameFile(info, target) {
			return true
		}
	}
	return false
}
