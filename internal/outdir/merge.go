package outdir

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/reports"
)

// Input is a result folder, and what reports.Read found in it.
type Input struct {
	Dir    string
	Result reports.Result
}

// Merge joins the inputs' entries, and copies their scenario folders to out. If out is an input, it
// keeps all that it has; any other is claimed. A run that several inputs hold counts once.
func Merge(out string, inputs []Input) (reports.Result, error) {
	if err := checkNesting(out, inputs); err != nil {
		return reports.Result{}, err
	}
	home := slices.IndexFunc(inputs, func(in Input) bool { return resolved(in.Dir) == resolved(out) })
	if home < 0 {
		if err := Claim(out); err != nil {
			return reports.Result{}, err
		}
	}
	var merged reports.Result
	dirsSeen, runsSeen := map[string]bool{}, map[string]bool{}
	if home >= 0 {
		inputs = slices.Concat(inputs[home:home+1], inputs)
	}
	for _, in := range inputs {
		dir := resolved(in.Dir)
		if dirsSeen[dir] {
			continue
		}
		dirsSeen[dir] = true
		merged.Strict = merged.Strict || in.Result.Strict
		for _, e := range in.Result.Scenarios {
			if e.ID != "" && runsSeen[e.ID] {
				continue
			}
			runsSeen[e.ID] = true
			if dir != resolved(out) {
				var err error
				if e.Folder, err = copyFolder(out, in.Dir, e.Folder); err != nil {
					return reports.Result{}, fmt.Errorf("copy the folder of %q from %s: %w", e.Name, in.Dir, err)
				}
			}
			merged.Scenarios = append(merged.Scenarios, e)
		}
	}
	listReleases(&merged)
	numberRepeats(merged.Scenarios)
	return merged, nil
}

// checkNesting refuses a merge that would clear one of its inputs, or copy a folder into itself.
func checkNesting(out string, inputs []Input) error {
	cleared, _ := noted(out)
	for _, in := range inputs {
		if resolved(in.Dir) == resolved(out) {
			cleared = nil
		}
	}
	for _, in := range inputs {
		for _, name := range cleared {
			if within(filepath.Join(out, name), in.Dir) {
				return fault.BadInput("%s would be cleared with the earlier output in %s: merge into another folder", in.Dir, out)
			}
		}
		for _, e := range in.Result.Scenarios {
			if folder := filepath.Join(in.Dir, e.Folder); e.Folder != "" && resolved(in.Dir) != resolved(out) && within(folder, out) {
				return fault.BadInput("%s lies in the scenario folder %q: merge into another folder", out, folder)
			}
		}
	}
	return nil
}

// resolved is the absolute path, with the links followed in as much of it as exists.
func resolved(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

func within(dir, path string) bool {
	relative, err := filepath.Rel(resolved(dir), resolved(path))
	return err == nil && filepath.IsLocal(relative)
}

// copyFolder returns the copy's name, or "" if there is nothing to copy, as when a CI job kept
// only result.json. Links are left behind: those of a stranger's folder may point anywhere.
func copyFolder(out, dir, folder string) (string, error) {
	if folder == "" {
		return "", nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer func() { _ = root.Close() }()
	source, err := root.OpenRoot(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer func() { _ = source.Close() }()
	target, err := Folder(out, folder)
	if err != nil {
		return "", err
	}
	return filepath.Base(target), fs.WalkDir(source.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(target, path), 0o755)
		case entry.Type().IsRegular():
			return copyFile(filepath.Join(target, path), source, path)
		}
		return nil
	})
}

func copyFile(target string, source *os.Root, path string) error {
	from, err := source.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// listReleases sets the result's versions to the distinct ones of its entries.
func listReleases(merged *reports.Result) {
	list := func(part func(reports.Entry) string) string {
		var values []string
		for _, e := range merged.Scenarios {
			if value := part(e); value != "" && !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
		return strings.Join(values, ", ")
	}
	merged.Karmada = list(func(e reports.Entry) string { return e.Karmada })
	merged.Kubernetes = list(func(e reports.Entry) string { return e.Kubernetes })
	merged.Backend = list(func(e reports.Entry) string { return e.Backend })
	// An entry that names no release, as an audit log's does, must not take on its neighbours'.
	for i, e := range merged.Scenarios {
		if e.Release == (reports.Release{}) && merged.Karmada+merged.Kubernetes+merged.Backend != "" {
			merged.Scenarios[i].Karmada = "unknown"
		}
	}
}

// numberRepeats numbers a scenario's runs afresh where inputs gave two of them the same number.
func numberRepeats(entries []reports.Entry) {
	type scenario struct {
		name    string
		release reports.Release
	}
	runs := map[scenario][]*reports.Entry{}
	for i, e := range entries {
		key := scenario{e.Name, e.Release}
		runs[key] = append(runs[key], &entries[i])
	}
	for _, series := range runs {
		numbers := map[int]bool{}
		for _, e := range series {
			numbers[max(e.Repeat, 1)] = true
		}
		if len(numbers) < len(series) {
			for i, e := range series {
				e.Repeat = i + 1
			}
		}
	}
}
