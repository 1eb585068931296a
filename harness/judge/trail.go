package judge

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/fedrig/fedrig/harness/recording"
)

const (
	maxRecent     = 6
	maxChain      = 10
	maxTrail      = 12
	maxLinkFields = 8
	maxEffects    = 16
)

// stamp is a link with its place in the order of things.
type stamp struct {
	at   int64
	link Link
}

// event is a change as a possible cause of later ones.
type event struct {
	*stamp
	// chain leads up to and includes this change. It holds stamps, which point at nothing, so that
	// an endless run of causes keeps no more than maxChain of them alive.
	chain []*stamp
	// effects are hashes of what it did. A change that shares one with its source took it from there.
	effects        []uint64
	movesEndpoints bool
}

func newEvent(at int64, link Link, cause *event) *event {
	e := &event{stamp: &stamp{at: at, link: link}}
	var earlier []*stamp
	if cause != nil {
		earlier = cause.chain
	}
	e.chain = slices.Concat(earlier, []*stamp{e.stamp})
	if len(e.chain) > maxChain {
		e.chain = slices.Delete(e.chain, 1, 2) // the root stays
	}
	return e
}

// trace makes the change's event, and ties it to its cause.
func (j *Judge) trace(c *change) *event {
	fields := tellingFirst(c.fields())
	link := Link{
		Seq: c.Seq, Time: c.Time, Ref: c.Ref, Verb: string(c.Verb), Writer: c.Writer,
		Fields: append([]string{}, fields[:min(len(fields), maxLinkFields)]...),
	}
	for _, d := range c.diff {
		switch {
		case !slices.Contains(link.Fields, d.Field):
		case d.Before == nil:
			link.Added = append(link.Added, d.Field)
		case d.After == nil:
			link.Removed = append(link.Removed, d.Field)
		}
	}
	effects := effectsOf(c)
	var cause *event
	if c.ByStep {
		link.Step = j.steps.acting.name()
	} else {
		cause = j.causeOf(c, effects)
	}
	e := newEvent(j.clock, link, cause)
	e.effects = effects
	e.movesEndpoints = listsEndpoints(cmp.Or(c.object.subject, c.Ref)) &&
		slices.ContainsFunc(c.diff, func(d recording.FieldChange) bool { return !d.Reordered && isMembership(d.Field) })
	return e
}

var effectSeed = maphash.MakeSeed()

func effect(what string, value uint64) uint64 { return maphash.String(effectSeed, what) ^ value }

// The effects of coming and going. For a Work and its binding, the member's name follows.
const came, went = "came ", "went "

func effectsOf(c *change) []uint64 {
	member := c.object.subject.Cluster
	switch {
	case c.removes():
		return []uint64{effect(went, 0), effect(went+member, 0)}
	case c.Verb == recording.Create:
		return []uint64{effect(came, 0), effect(came+member, 0)}
	}
	var effects []uint64
	for _, d := range c.diff {
		placed, isPlacement := strings.CutPrefix(d.Field, "/spec/clusters/")
		switch {
		case isStatus(d.Field) || len(effects) == maxEffects:
		case isPlacement && d.After == nil:
			effects = append(effects, effect(went+placed, 0))
		case isPlacement && d.Before == nil:
			effects = append(effects, effect(came+placed, 0))
		default:
			effects = append(effects, effect(inManifest(d.Field), valueHash(d.After)))
		}
	}
	return effects
}

// isOnlyStatus is true for a change that reports on things and sets none off.
func (c *change) isOnlyStatus() bool {
	if isPod(c.Ref) && c.before.ready != c.object.ready || isCluster(c.Ref) && c.touches("/status/conditions/Ready") {
		return false
	}
	return len(c.diff) > 0 && !slices.ContainsFunc(c.diff, func(d recording.FieldChange) bool { return !isStatus(d.Field) })
}

// remember keeps the change as a possible cause.
func (j *Judge) remember(c *change) {
	if c.isOnlyStatus() {
		return
	}
	for _, t := range j.tracksOf(c.object) {
		t.recent = push(t.recent, c.event, maxRecent)
	}
	if c.ByStep {
		j.stretch.lastByStep = c.event
	}
	switch {
	case isCluster(c.Ref):
		j.stretch.lastCluster = c.event
	case steers(c.Ref) && c.Kind != "MultiClusterService":
		j.stretch.lastPolicy[c.Namespace] = c.event
	}
}

// trail merges the chains of an occurrence's events. If that is too long, the later chains lose
// their beginnings, which mostly repeat the first's.
func trail(events []*event) []Link {
	var stamps []*stamp
	for _, e := range events {
		stamps = append(stamps, e.stamp)
	}
	add := func(s *stamp) {
		if len(stamps) < maxTrail && !slices.Contains(stamps, s) {
			stamps = append(stamps, s)
		}
	}
	for _, e := range events {
		for _, s := range slices.Backward(e.chain) {
			add(s)
		}
	}
	slices.SortFunc(stamps, func(a, b *stamp) int { return cmp.Compare(a.at, b.at) })
	links := make([]Link, len(stamps))
	for i, s := range stamps {
		links[i] = s.link
	}
	return links
}
