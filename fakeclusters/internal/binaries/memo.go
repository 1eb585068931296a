package binaries

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Memo is the cache's place for something that one build of a program makes the same each time.
type Memo struct{ path string }

// Memo returns the place for what the program makes of the inputs.
func (p Program) Memo(folder string, inputs ...string) Memo {
	return Memo{filepath.Join(p.cache, folder, digest(append([]string{p.Path, p.build}, inputs...)...))}
}

// Load returns what was stored, unless it is missing or damaged.
func (m Memo) Load() (content []byte, found bool) {
	if !sound(m.path) {
		return nil, false
	}
	content, err := os.ReadFile(m.path)
	return content, err == nil
}

// Store keeps content for later runs, unless another writer is doing so: two at once could leave
// one's content under the other's stamp.
func (m Memo) Store(content []byte) error {
	folder, name := filepath.Split(m.path)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(folder, "."+name+".lock"))
	if locked, err := lock.TryLock(); !locked {
		return err
	}
	return errors.Join(store(m.path, content), lock.Unlock())
}
