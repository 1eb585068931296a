package reports

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// The files that Write puts in a result folder.
const (
	ResultFile  = "result.json"
	JUnitFile   = "junit.xml"
	SummaryFile = "summary.md"
	HTMLFile    = "report.html"
)

const schemaVersion = 1

// Write puts the four reports in dir, each replacing an earlier one in a single step. The timelines
// come from the recordings in the entries' folders; a missing or broken one is noted in its place.
func Write(dir string, result Result) error {
	if err := result.validate(); err != nil {
		return fmt.Errorf("write the reports: %w", err)
	}
	result = result.normalized()
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("write the reports: %w", err)
	}
	return errors.Join(
		writeFile(dir, ResultFile, func(w io.Writer) error { return writeJSON(w, result) }),
		writeFile(dir, JUnitFile, func(w io.Writer) error { return writeJUnit(w, result) }),
		writeFile(dir, SummaryFile, func(w io.Writer) error { return writeSummary(w, result) }),
		writeFile(dir, HTMLFile, func(w io.Writer) error { return writeHTML(w, dir, result) }),
	)
}

// Read loads the result.json of a result folder.
func Read(dir string) (Result, error) {
	path := filepath.Join(dir, ResultFile)
	if info, err := os.Stat(dir); err != nil {
		return Result{}, fmt.Errorf("%s is not a result folder: %w", dir, errors.Unwrap(err))
	} else if !info.IsDir() {
		return Result{}, fmt.Errorf("%s is not a result folder: it is a file; name the folder that holds %s", dir, ResultFile)
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Result{}, fmt.Errorf("%s is not a result folder: it has no %s", dir, ResultFile)
	} else if err != nil {
		return Result{}, err
	}
	result, err := decode(data)
	if err != nil {
		return Result{}, fmt.Errorf("%s%s: %w", path, position(data, err), err)
	}
	return result.withReleases(), nil
}

func decode(data []byte) (Result, error) {
	// The version is read alone first, because a later schema may give the other fields other types.
	var head struct {
		SchemaVersion int `json:"schemaVersion"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return Result{}, err
	}
	if head.SchemaVersion < 1 {
		return Result{}, errors.New("not a result of fedrig: it has no schemaVersion")
	}
	if head.SchemaVersion > schemaVersion {
		return Result{}, fmt.Errorf("schemaVersion %d is newer than this fedrig reads (%d): upgrade fedrig", head.SchemaVersion, schemaVersion)
	}
	var result Result
	if err := json.Unmarshal(data, &result); err != nil {
		return Result{}, err
	}
	if result.Scenarios == nil {
		return Result{}, errors.New("not a result of fedrig: it has no list of scenarios")
	}
	return result, result.validate()
}

// position is ":LINE" for an error of the JSON decoder, and empty for any other.
func position(data []byte, err error) string {
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = mistyped.Offset
	} else {
		return ""
	}
	line := 1
	for _, c := range data[:min(offset, int64(len(data)))] {
		if c == '\n' {
			line++
		}
	}
	return fmt.Sprintf(":%d", line)
}

func (r Result) validate() error {
	for _, e := range r.Scenarios {
		if !slices.Contains(statuses, e.Status) {
			return fmt.Errorf("scenario %q has the unknown status %q", e.Name, e.Status)
		}
		if e.Folder != "" && !filepath.IsLocal(e.Folder) {
			return fmt.Errorf("the folder %q of scenario %q leaves the result folder", e.Folder, e.Name)
		}
	}
	return nil
}

// withReleases returns a copy in which each entry names its own release.
func (r Result) withReleases() Result {
	entries := copied(r.Scenarios)
	for i, e := range entries {
		entries[i].Release = r.releaseOf(e)
	}
	r.Scenarios = entries
	return r
}

// normalized returns a copy as result.json promises it: stamped, and with no null for a list.
func (r Result) normalized() Result {
	r = r.withReleases()
	r.SchemaVersion = schemaVersion
	if b := r.Baseline; b != nil {
		r.Baseline = &Comparison{NewlyFailing: copied(b.NewlyFailing), NewlyNotReproduced: copied(b.NewlyNotReproduced)}
	}
	for i := range r.Scenarios {
		e := &r.Scenarios[i]
		if e.ID == "" {
			e.ID = rand.Text()
		}
		e.Findings = copied(e.Findings)
		for j := range e.Findings {
			f := &e.Findings[j]
			f.Fields, f.Writers, f.Trail = copied(f.Fields), copied(f.Writers), copied(f.Trail)
			for k := range f.Trail {
				f.Trail[k].Fields = copied(f.Trail[k].Fields)
			}
		}
	}
	return r
}

// copied never returns nil.
func copied[T any](list []T) []T { return append([]T{}, list...) }

func writeJSON(w io.Writer, result Result) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Result
		Rates []Rate `json:"rates"`
	}{result, result.Rates()})
}

// writeFile fills a temporary file and renames it, so that no reader sees half a report.
func writeFile(dir, name string, fill func(io.Writer) error) (err error) {
	path, temporary := filepath.Join(dir, name), filepath.Join(dir, "."+name+"."+rand.Text())
	defer func() {
		if err != nil {
			_ = os.Remove(temporary) // It may never have been made.
			err = fmt.Errorf("write %s: %w", path, err)
		}
	}()
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	buffer := bufio.NewWriter(file)
	// A failed write fails the flush too, so only the first error says anything.
	if err := cmp.Or(fill(buffer), buffer.Flush(), file.Close()); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}
