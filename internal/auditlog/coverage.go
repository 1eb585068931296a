package auditlog

import (
	"fmt"
	"path/filepath"

	"github.com/fedrig/fedrig/harness/recording"
)

// coverage notes what the logs hold, so as to say what they cannot show.
type coverage struct {
	cut          []string
	controlPlane bool
	podBodies    bool
	// endpoints counts the writes to members' Services, Endpoints and slices, and bare those without a body.
	endpoints, bare int
}

func (c *coverage) note(w write) {
	switch resource := w.Target.Resource; {
	case w.Target.Cluster == recording.ControlPlane:
		c.controlPlane = true
	case resource == "pods":
		c.podBodies = c.podBodies || w.object != nil
	case resource == "services", resource == "endpoints", resource == "endpointslices":
		c.endpoints++
		if !w.detailed && !w.refused() {
			c.bare++
		}
	}
}

func (c *coverage) notes() []string {
	var notes []string
	for _, name := range c.cut {
		notes = append(notes, fmt.Sprintf("%s was cut short, and is judged as far as it goes.", filepath.Base(name)))
	}
	switch {
	case c.endpoints == 0:
		notes = append(notes, "The logs hold no write to a member's Service, Endpoints or EndpointSlice, so nothing in them could fail.")
	case c.bare > 0:
		notes = append(notes, fmt.Sprintf("%d of %d writes to Services, Endpoints and EndpointSlices were logged without their response, "+
			"as at the level Metadata. They can show recreate under the same name, rejected, and a Service's loop. "+
			"They cannot show flap, reorder, fight, outage or a slice made under a new name: that takes the level RequestResponse.", c.bare, c.endpoints))
	case !c.podBodies:
		notes = append(notes, "The logs hold no pod at the level RequestResponse, so they cannot show an outage or an endpoint's flap.")
	}
	if !c.controlPlane {
		notes = append(notes, "There is no log of the control plane (karmada=FILE), so trails start in the member, "+
			"and what a person did and undid there counts as churn.")
	}
	return notes
}
