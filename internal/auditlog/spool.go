package auditlog

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"iter"
	"os"
	"slices"
	"time"
)

// overlap is the longest by which two requests for one object are taken to have overtaken each other.
const overlap = 5 * time.Second

// spool keeps writes on disk, and in memory only what it takes to sort them.
type spool struct {
	file   *os.File
	writer *bufio.Writer
	size   int64
	index  []slot
	seed   maphash.Seed
}

type slot struct {
	micros int64
	stored
}

type stored struct {
	object, request uint64 // hashes
	revision        int64
	offset          int64
	head, body      int32
}

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "fedrig-check-")
	if err != nil {
		return nil, err
	}
	// Without a name it goes when it is closed, however this process ends.
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &spool{file: file, writer: bufio.NewWriterSize(file, 256<<10), seed: maphash.MakeSeed()}, nil
}

func (s *spool) add(w write) error {
	at := slot{micros: w.Time.UnixMicro(), stored: stored{object: maphash.Comparable(s.seed, w.Target), revision: w.Revision, offset: s.size}}
	if w.AuditID != "" {
		at.request = maphash.String(s.seed, w.AuditID+" "+w.Verb)
	}
	w.Time, w.AuditID = time.Time{}, "" // the slot has them
	head, err := json.Marshal(w)
	if err != nil {
		return err
	}
	at.head, at.body = int32(len(head)), int32(len(w.object))
	written, err := s.writer.Write(append(head, w.object...))
	if err != nil {
		return fmt.Errorf("keeping the audit logs' writes in a temporary file: %w", err)
	}
	s.size += int64(written)
	s.index = append(s.index, at)
	return nil
}

// sort puts the writes in order of time, and each object's in order of resourceVersion where
// requests overtook each other. It drops a request that was logged twice.
func (s *spool) sort() {
	byTime := func(a, b slot) int { return cmp.Or(cmp.Compare(a.micros, b.micros), cmp.Compare(a.offset, b.offset)) }
	slices.SortFunc(s.index, func(a, b slot) int { return cmp.Or(cmp.Compare(a.object, b.object), byTime(a, b)) })
	s.index = slices.CompactFunc(s.index, func(a, b slot) bool {
		return a.object == b.object && a.micros == b.micros && a.request == b.request && a.request != 0
	})
	for rest := s.index; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].object == rest[0].object && rest[n].micros-rest[n-1].micros < overlap.Microseconds() {
			n++
		}
		sortByRevision(rest[:n])
		rest = rest[n:]
	}
	slices.SortFunc(s.index, byTime)
}

// sortByRevision moves the writes between the run's times, which it makes distinct. A write with
// no revision stays where it is.
func sortByRevision(run []slot) {
	var versioned []stored
	for _, at := range run {
		if at.revision != 0 {
			versioned = append(versioned, at.stored)
		}
	}
	slices.SortStableFunc(versioned, func(a, b stored) int { return cmp.Compare(a.revision, b.revision) })
	for i := range run {
		if run[i].revision != 0 {
			run[i].stored, versioned = versioned[0], versioned[1:]
		}
		if i > 0 {
			run[i].micros = max(run[i].micros, run[i-1].micros+1)
		}
	}
}

func (s *spool) inOrder() iter.Seq2[write, error] {
	return func(yield func(write, error) bool) {
		if err := s.writer.Flush(); err != nil {
			yield(write{}, err)
			return
		}
		s.sort()
		for _, at := range s.index {
			if !yield(s.load(at)) {
				return
			}
		}
	}
}

func (s *spool) load(at slot) (w write, err error) {
	data := make([]byte, at.head+at.body)
	if _, err = s.file.ReadAt(data, at.offset); err == nil {
		err = json.Unmarshal(data[:at.head], &w)
	}
	if w.Time = time.UnixMicro(at.micros).UTC(); at.body > 0 {
		w.object = data[at.head:]
	}
	return w, err
}
