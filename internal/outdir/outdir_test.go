package outdir_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/outdir"
	"github.com/fedrig/fedrig/reports"
)

const marker = ".fedrig-out"

func put(g *WithT, path, content string) {
	g.Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
	g.Expect(os.WriteFile(path, []byte(content), 0o644)).To(Succeed())
}

// files maps each file under dir to its content.
func files(g *WithT, dir string) map[string]string {
	found := map[string]string{}
	g.Expect(fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, path))
		found[path] = string(data)
		return err
	})).To(Succeed())
	return found
}

func folder(g *WithT, dir, name string) string {
	path, err := outdir.Folder(dir, name)
	g.Expect(err).NotTo(HaveOccurred())
	return path
}

func TestClaimClearsOnlyWhatFedrigWrote(t *testing.T) {
	g, dir := NewWithT(t), filepath.Join(t.TempDir(), "new", "out")
	g.Expect(outdir.Claim(dir)).To(Succeed())
	put(g, filepath.Join(folder(g, dir, "web"), "logs", "etcd.log"), "ours")
	scenario, err := outdir.File(dir, "scenario.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	put(g, scenario, "ours")
	g.Expect(reports.Write(dir, reports.Result{})).To(Succeed())
	put(g, filepath.Join(dir, "notes.txt"), "the user's")
	put(g, filepath.Join(dir, "db", "notes.txt"), "the user's")
	put(g, filepath.Join(folder(g, dir, "db"), "recording.jsonl"), "ours, beside the user's folder of that name")

	g.Expect(outdir.Claim(dir)).To(Succeed())

	g.Expect(files(g, dir)).To(And(HaveLen(3), HaveKey(marker), HaveKey("notes.txt"), HaveKey("db/notes.txt")))

	// A name that was fedrig's two runs ago is not fedrig's now.
	put(g, scenario, "the user's")
	g.Expect(outdir.Claim(dir)).To(Succeed())
	_, err = outdir.File(dir, "scenario.yaml")
	g.Expect(err).To(MatchError(outdir.ErrForeign))
	g.Expect(files(g, dir)).To(HaveKeyWithValue("scenario.yaml", "the user's"))
}

func TestClaimRefusesWhatIsNotFedrigs(t *testing.T) {
	for _, name := range []string{"main.go", ".git/HEAD", reports.ResultFile, marker} {
		t.Run(name, func(t *testing.T) {
			g, dir := NewWithT(t), t.TempDir()
			put(g, filepath.Join(dir, name), "the user's\n")
			for _, path := range []string{dir, filepath.Join(dir, name)} {
				err := outdir.Claim(path)
				g.Expect(err).To(And(MatchError(outdir.ErrForeign), MatchError(ContainSubstring(path)), Satisfy(fault.IsBadInput)))
			}
			g.Expect(files(g, dir)).To(Equal(map[string]string{name: "the user's\n"}))
		})
	}
}

func TestClaimStaysInsideItsFolder(t *testing.T) {
	g, parent := NewWithT(t), t.TempDir()
	dir, neighbour := filepath.Join(parent, "out"), filepath.Join(parent, "neighbour")
	put(g, filepath.Join(neighbour, "kept"), "")
	g.Expect(outdir.Claim(dir)).To(Succeed())
	header := files(g, dir)[marker]
	put(g, filepath.Join(dir, "we"), "the start of a line that was cut short")
	g.Expect(os.Symlink(neighbour, filepath.Join(dir, "link"))).To(Succeed())
	put(g, filepath.Join(dir, marker), header+"..\n.\n\n../neighbour\n"+neighbour+"\nlink/kept\nlink\nwe")

	g.Expect(outdir.Claim(dir)).To(Succeed())

	g.Expect(files(g, parent)).To(And(HaveLen(3), HaveKey("neighbour/kept"), HaveKey("out/we")))
}

func TestFolderGivesEachCallerItsOwn(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(outdir.Claim(dir)).To(Succeed())
	names := []string{"web", "../up", "a/b\nc", "", ".", "-rf", marker, reports.HTMLFile, strings.Repeat("long", 100)}
	paths, errs := make([]string, 4*len(names)), make([]error, 4*len(names))
	var wg sync.WaitGroup
	for i := range paths {
		wg.Go(func() { paths[i], errs[i] = outdir.Folder(dir, names[i%len(names)]) })
	}
	wg.Wait()
	g.Expect(errs).To(HaveEach(Succeed()))
	for i, path := range paths {
		g.Expect(filepath.Dir(path)).To(Equal(dir))
		put(g, filepath.Join(path, "file"), fmt.Sprint(i))
	}
	g.Expect(files(g, dir)).To(HaveLen(len(paths) + 1))
	g.Expect(reports.Write(dir, reports.Result{})).To(Succeed())

	g.Expect(outdir.Claim(dir)).To(Succeed())
	g.Expect(os.ReadDir(dir)).To(HaveLen(1))
}
