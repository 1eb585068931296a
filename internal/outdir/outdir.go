// Package outdir looks after the folder that --out names. A marker file lists what fedrig put
// there, so that a later run clears exactly that and never a file of the user's.
package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/reports"
)

const (
	markerName   = ".fedrig-out"
	markerHeader = "# fedrig wrote what is listed here, and removes it when it writes to this folder again.\n"
	maxNameBytes = 100
)

// ErrForeign says that a path holds something that fedrig did not write. It comes as bad input.
var ErrForeign = errors.New("not fedrig's to overwrite")

var (
	reportFiles = []string{reports.ResultFile, reports.JUnitFile, reports.SummaryFile, reports.HTMLFile}
	unsafeRun   = regexp.MustCompile(`[^\w.-]+`)
	markerLock  sync.Mutex
)

// Check returns the error with which Claim would refuse dir, and changes nothing.
func Check(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return nil // Claim makes it, or says why it cannot.
	}
	if !info.IsDir() {
		return fault.BadInput("%s is a file, and %w: name a new or empty folder", dir, ErrForeign)
	}
	present, err := os.ReadDir(dir)
	if _, marked := noted(dir); !marked && len(present) > 0 {
		return fault.BadInput("the folder %s holds %q, and is %w: name a new or empty folder", dir, present[0].Name(), ErrForeign)
	}
	return err
}

// Claim makes dir ready for a run's output. It creates dir, or clears what fedrig wrote there
// earlier. A folder that is neither empty nor fedrig's is left untouched, with ErrForeign.
func Claim(dir string) error {
	markerLock.Lock()
	defer markerLock.Unlock()
	if err := Check(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	names, _ := noted(dir)
	for _, name := range slices.Concat(reportFiles, names) {
		if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, markerName), []byte(markerHeader), 0o644)
}

// Folder makes a new folder directly in dir, notes it as fedrig's and returns its path. The folder's
// own name, which filepath.Base gives, is name made fit for a file, with a number added if it is taken.
func Folder(dir, name string) (string, error) {
	markerLock.Lock()
	defer markerLock.Unlock()
	base := fileName(name)
	for n, candidate := 2, base; ; n, candidate = n+1, fmt.Sprintf("%s_%d", base, n) {
		if slices.Contains(reportFiles, strings.ToLower(candidate)) {
			continue
		}
		path := filepath.Join(dir, candidate)
		if err := os.Mkdir(path, 0o755); err == nil {
			return path, note(dir, candidate)
		} else if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
}

// File notes the file name, such as scenario.yaml, as fedrig's, and returns the path at which to
// write it. If a file of the user's is there, the error is ErrForeign.
func File(dir, name string) (string, error) {
	markerLock.Lock()
	defer markerLock.Unlock()
	name = fileName(name)
	path := filepath.Join(dir, name)
	if names, _ := noted(dir); slices.Contains(names, name) {
		return path, nil
	}
	if _, err := os.Lstat(path); err == nil {
		return "", fault.BadInput("%s is %w: move it, or name another folder", path, ErrForeign)
	}
	return path, note(dir, name)
}

// fileName turns any text into one visible path element that no tool takes for a flag.
func fileName(name string) string {
	name = strings.TrimLeft(unsafeRun.ReplaceAllString(name, "-"), ".-")
	if name == "" {
		return "scenario"
	}
	return name[:min(len(name), maxNameBytes)]
}

// noted reads the marker. A result folder may be a stranger's, so a line counts only if it names
// something directly in dir.
func noted(dir string) (names []string, marked bool) {
	path := filepath.Join(dir, markerName)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	data, err := os.ReadFile(path)
	list, marked := strings.CutPrefix(string(data), markerHeader)
	if err != nil || !marked {
		return nil, false
	}
	for line := range strings.Lines(list) {
		name, whole := strings.CutSuffix(line, "\n")
		if whole && name != "" && name[0] != '.' && !unsafeRun.MatchString(name) {
			names = append(names, name)
		}
	}
	return names, true
}

// note adds a name to the marker at once, so that what a killed run left is cleared too.
func note(dir, name string) error {
	line, flags := name+"\n", os.O_WRONLY|os.O_APPEND
	if _, marked := noted(dir); !marked {
		line, flags = markerHeader+line, os.O_WRONLY|os.O_CREATE|os.O_EXCL
	}
	marker, err := os.OpenFile(filepath.Join(dir, markerName), flags, 0o644)
	if err != nil {
		return err
	}
	_, err = marker.WriteString(line)
	return errors.Join(err, marker.Close())
}
