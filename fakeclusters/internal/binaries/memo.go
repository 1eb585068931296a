package binaries

import (
	"os"
	"path/filepath"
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

// Store keeps content for later runs.
func (m Memo) Store(content []byte) error { return store(m.path, content) }
