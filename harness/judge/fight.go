package judge

// fightLength is the run of undoings in which each of two writers has undone the other twice.
const fightLength = 4

// duel follows two writers who take turns at one field.
type duel struct {
	// last is the field's latest change, and previous the value that it replaced.
	last     *event
	previous uint64
	// rival wrote the change before last.
	rival    string
	undoings int
}

// move records a change. Once there is a fight, it returns the rival's change that this one undid.
func (d *duel) move(from, to uint64, by *event) *event {
	undone, writer := d.last, by.link.Writer
	switch {
	case undone == nil || to != d.previous || writer == undone.link.Writer:
		d.undoings = 0
	case writer == d.rival:
		d.undoings++
	default:
		d.undoings = 1
	}
	if undone != nil {
		d.rival = undone.link.Writer
	}
	d.last, d.previous = by, from
	if d.undoings < fightLength {
		return nil
	}
	return undone
}
