package binaries

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// stamp stands beside each file in the cache. A file without a matching one is built again.
type stamp struct {
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"`
	Mode     uint32 `json:"mode"`
	SHA256   string `json:"sha256"`
}

func stampPath(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".stamp")
}

// sound reports whether the file is as it was stamped. It reads the content only if the file's
// time has changed, as it has after a CI cache is restored.
func sound(path string) bool {
	var want stamp
	text, err := os.ReadFile(stampPath(path))
	if err != nil || json.Unmarshal(text, &want) != nil {
		return false
	}
	info, err := os.Stat(path)
	if err != nil || info.Size() != want.Size || uint32(info.Mode()&0o700) != want.Mode {
		return false
	}
	if info.ModTime().UnixNano() == want.Modified {
		return true
	}
	got, err := measure(path)
	if err != nil || got.SHA256 != want.SHA256 {
		return false
	}
	// Only saves the next reader the hashing, so a read-only cache may refuse it.
	_ = writeStamp(path, got)
	return true
}

func measure(path string) (stamp, error) {
	file, err := os.Open(path)
	if err != nil {
		return stamp{}, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return stamp{}, err
	}
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return stamp{}, err
	}
	return stamp{info.Size(), info.ModTime().UnixNano(), uint32(info.Mode() & 0o700), hex.EncodeToString(hash.Sum(nil))}, nil
}

func writeStamp(path string, s stamp) error {
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return writeWhole(stampPath(path), text)
}

// seal stamps a file that is complete.
func seal(path string) error {
	s, err := measure(path)
	if err != nil {
		return err
	}
	return writeStamp(path, s)
}

// store puts content into the cache. Its caller holds a lock, since content and stamp are two writes.
func store(path string, content []byte) error {
	if err := writeWhole(path, content); err != nil {
		return err
	}
	return seal(path)
}

// writeWhole lets readers see the old content or the new, never a part.
func writeWhole(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".partial-")
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Chmod(0o644), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:6])
}
