package reports

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/fedrig/fedrig/harness/judge"
	"github.com/fedrig/fedrig/harness/recording"
)

// These keep the page small. Each change has its mark, and each change on a trail its details.
const (
	valueCharacters = 4000
	fieldsPerMark   = 100
	// objectBudget and diffBudget are the bytes that a run may spend, before compression, on whole
	// objects and on the values in diffs, away from the trails.
	objectBudget = 256 << 10
	diffBudget   = 4 << 20
)

// timeline is what the page's script gets of one run. Its times are milliseconds since the start.
type timeline struct {
	End      float64            `json:"end"`
	Lanes    []lane             `json:"lanes"`
	Writers  []string           `json:"writers"`
	Marks    []mark             `json:"marks"`
	Steps    []band             `json:"steps"`
	Findings []litTrail         `json:"findings"`
	Writes   []judge.WriteCount `json:"writes"`
	// Problem says why the recording is missing from the timeline, wholly or in part.
	Problem string `json:"problem"`
}

type lane struct {
	recording.Ref
	// Existed is set if the object was there before its first mark.
	Existed bool `json:"existed,omitempty"`
}

type mark struct {
	Time   float64 `json:"time"`
	Lane   int     `json:"lane"`
	Writer int     `json:"writer"`
	Verb   string  `json:"verb"`
	// Again is set on the creation of an object that was deleted before.
	Again  bool        `json:"again,omitempty"`
	Step   string      `json:"step,omitempty"`
	Diff   []fieldDiff `json:"diff,omitempty"`
	Object string      `json:"object,omitempty"`
	Note   string      `json:"note,omitempty"`
}

type fieldDiff struct {
	Field     string `json:"field"`
	Before    string `json:"before,omitempty"`
	After     string `json:"after,omitempty"`
	Reordered bool   `json:"reordered,omitempty"`
}

type band struct {
	Name   string  `json:"name"`
	Verb   string  `json:"verb"`
	Depth  int     `json:"depth"`
	Start  float64 `json:"start"`
	End    float64 `json:"end"`
	Failed bool    `json:"failed,omitempty"`
}

// litTrail is a finding: its object's lane, its fields, and the marks of its trail.
type litTrail struct {
	Lane   int      `json:"lane"`
	Fields []string `json:"fields"`
	Trail  []int    `json:"trail"`
}

// pack compresses the timeline into text that needs no escaping in an attribute.
func (t timeline) pack() (string, error) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(zipper).Encode(t), zipper.Close()); err != nil {
		return "", err
	}
	return base64.RawURLEncoding.EncodeToString(packed.Bytes()), nil
}

type timelineBuilder struct {
	timeline
	origin  time.Time
	lanes   map[recording.Ref]int
	writers map[string]int
	latest  map[recording.Ref]*recording.Change
	// onTrail has the trails' changes by Seq, and the index of each one's mark, or -1 until it is read.
	onTrail                map[int64]int
	step                   string
	objectsLeft, diffsLeft int
}

// buildTimeline joins an entry's verdict with its recording. Without one, the trails still show.
func buildTimeline(dir string, e Entry, findings []judge.Finding) timeline {
	b := timelineBuilder{
		timeline: timeline{Lanes: []lane{}, Writers: []string{}, Marks: []mark{}, Steps: []band{}, Findings: []litTrail{}, Writes: copied(e.Writes)},
		lanes:    map[recording.Ref]int{}, writers: map[string]int{},
		latest: map[recording.Ref]*recording.Change{}, onTrail: map[int64]int{},
		objectsLeft: objectBudget, diffsLeft: diffBudget,
	}
	for _, finding := range findings {
		for _, link := range finding.Trail {
			b.onTrail[link.Seq] = -1
		}
	}
	if err := b.read(dir, e.Folder); err != nil {
		b.Problem = oneLine("The timeline is incomplete: " + err.Error() + ".")
	}
	for _, step := range e.Steps {
		start := b.at(step.Start)
		end := b.at(step.Start.Add(time.Duration(step.Seconds * float64(time.Second))))
		b.Steps = append(b.Steps, band{oneLine(step.Name), oneLine(step.Verb), step.Depth, start, end, step.Failed})
	}
	for _, finding := range findings {
		b.light(finding)
	}
	for i := range b.Writes {
		w := &b.Writes[i]
		w.Writer, w.Cluster, w.Kind = writerName(w.Writer), oneLine(w.Cluster), oneLine(w.Kind)
	}
	return b.timeline
}

func (b *timelineBuilder) read(dir, folder string) error {
	if folder == "" {
		return errors.New("this run has no recording")
	}
	// The folder may be a stranger's, so no link is followed out of it.
	file, err := os.OpenInRoot(dir, filepath.Join(folder, recording.FileName))
	if err != nil {
		return fmt.Errorf("%s in %s: %w", recording.FileName, folder, cmp.Or(errors.Unwrap(err), err))
	}
	defer func() { _ = file.Close() }()
	for entry, err := range recording.Read(file) {
		switch {
		case err != nil:
			return fmt.Errorf("%s in %s: %w", recording.FileName, folder, err)
		case entry.Step != nil:
			b.at(entry.Step.Time)
			b.step = entry.Step.Name
		case entry.Change != nil:
			b.addChange(entry.Change)
		case entry.Attempt != nil && entry.Attempt.Code >= http.StatusBadRequest && entry.Attempt.Code != http.StatusConflict:
			a := entry.Attempt
			m := b.newMark(a.Ref, a.Time, "refused", a.Writer)
			m.Note = visible(clip(fmt.Sprintf("The %s was refused with %d: %s", a.Verb, a.Code, a.Message), valueCharacters))
			b.Marks = append(b.Marks, m)
		}
	}
	return nil
}

// at places a time on the timeline, which starts with the first that it is given.
func (b *timelineBuilder) at(t time.Time) float64 {
	if t.IsZero() {
		return 0
	}
	if b.origin.IsZero() {
		b.origin = t
	}
	ms := max(0, float64(t.Sub(b.origin)/(100*time.Microsecond))/10)
	b.End = max(b.End, ms)
	return ms
}

func (b *timelineBuilder) lane(ref recording.Ref, existed bool) int {
	i, known := b.lanes[ref]
	if !known {
		i, b.lanes[ref] = len(b.Lanes), len(b.Lanes)
		shown := recording.Ref{Cluster: oneLine(ref.Cluster), Group: oneLine(ref.Group), Kind: oneLine(ref.Kind), Namespace: oneLine(ref.Namespace), Name: oneLine(ref.Name)}
		b.Lanes = append(b.Lanes, lane{shown, existed})
	}
	return i
}

func writerName(writer string) string { return cmp.Or(oneLine(writer), "unknown writer") }

func (b *timelineBuilder) newMark(ref recording.Ref, t time.Time, verb, writer string) mark {
	index, known := b.writers[writer]
	if !known {
		index, b.writers[writer] = len(b.Writers), len(b.Writers)
		b.Writers = append(b.Writers, writerName(writer))
	}
	existed := verb == string(recording.Update) || verb == string(recording.Delete) || verb != string(recording.Create) && b.latest[ref] != nil
	return mark{Time: b.at(t), Lane: b.lane(ref, existed), Writer: index, Verb: oneLine(verb)}
}

func (b *timelineBuilder) addChange(c *recording.Change) {
	previous := b.latest[c.Ref]
	b.latest[c.Ref] = c
	if c.Verb == recording.Existing {
		return
	}
	m := b.newMark(c.Ref, c.Time, string(c.Verb), c.Writer)
	m.Again = c.Verb == recording.Create && previous != nil && previous.Verb == recording.Delete
	if c.ByStep {
		m.Step = oneLine(b.step)
	}
	_, onTrail := b.onTrail[c.Seq]
	if onTrail {
		b.onTrail[c.Seq] = len(b.Marks)
	}
	switch {
	case len(c.Object) == 0:
		m.Note = "The object's content was not recorded."
	case previous != nil && len(previous.Object) > 0 && (c.Verb == recording.Update || m.Again):
		b.addDiff(&m, recording.Diff(previous.Object, c.Object), onTrail)
	case onTrail || b.objectsLeft > 0:
		m.Object = shownValue(c.Object)
		b.objectsLeft -= len(m.Object)
		if c.Verb == recording.Update {
			m.Note = "Its earlier state was not recorded. This is the state afterwards."
		}
	default:
		m.Note = "The whole object is in the recording."
	}
	b.Marks = append(b.Marks, m)
}

func (b *timelineBuilder) addDiff(m *mark, changes []recording.FieldChange, onTrail bool) {
	withValues := onTrail || b.diffsLeft > 0
	switch {
	case len(changes) == 0:
		m.Note = "Only bookkeeping differs, such as resourceVersion."
	case !withValues:
		m.Note = "The values are in the recording."
	case m.Again:
		m.Note = "It differs from the deleted one in:"
	}
	if len(changes) > fieldsPerMark {
		m.Note = fmt.Sprintf("The first %d of %d fields. %s", fieldsPerMark, len(changes), m.Note)
		changes = changes[:fieldsPerMark]
	}
	for _, change := range changes {
		diff := fieldDiff{Field: oneLine(change.Field), Reordered: change.Reordered}
		if withValues {
			diff.Before, diff.After = shownValue(change.Before), shownValue(change.After)
			b.diffsLeft -= len(diff.Before) + len(diff.After)
		}
		m.Diff = append(m.Diff, diff)
	}
}

func shownValue(value json.RawMessage) string {
	const shortValue = 60
	var indented bytes.Buffer
	if len(value) <= shortValue || json.Indent(&indented, value, "", "  ") != nil {
		return oneLine(clip(string(value), valueCharacters))
	}
	return visible(clip(indented.String(), valueCharacters))
}

// light ties a finding's trail to the marks, and adds one for each link that the recording lacks.
func (b *timelineBuilder) light(finding judge.Finding) {
	lit := litTrail{Fields: []string{}, Trail: []int{}}
	for _, field := range finding.Fields {
		lit.Fields = append(lit.Fields, oneLine(field))
	}
	for _, link := range finding.Trail {
		index := b.onTrail[link.Seq]
		if index < 0 || link.Seq == 0 {
			m := b.newMark(link.Ref, link.Time, link.Verb, link.Writer)
			for _, field := range link.Fields {
				m.Diff = append(m.Diff, fieldDiff{Field: oneLine(field)})
			}
			index, b.onTrail[link.Seq] = len(b.Marks), len(b.Marks)
			b.Marks = append(b.Marks, m)
		}
		if link.Step != "" {
			b.Marks[index].Step = oneLine(link.Step)
		}
		lit.Trail = append(lit.Trail, index)
	}
	lit.Lane = b.lane(finding.Ref, true)
	b.Findings = append(b.Findings, lit)
}
