package judge

import (
	"fmt"
	"time"

	"github.com/fedrig/fedrig/harness/recording"
)

const (
	// podLag is the longest that endpoints are taken to lag behind their pod.
	podLag     = time.Minute
	maxDropped = 4096
)

// endpointHistory follows the ready endpoints of one slice or Endpoints, or of a whole Service.
type endpointHistory struct {
	// dropped holds the endpoints that stopped being ready while their pod was, with the change that did it.
	dropped map[endpoint]*event
	// fell is the change that left a Service without ready endpoints.
	fell *event
	// sliced is set once a Service is known to have slices, which then count instead of its Endpoints.
	sliced bool
	used   credit
}

func (j *Judge) notePod(c *change) {
	if isPod(c.Ref) && (c.before.ready && !c.object.ready || c.touches("/metadata/labels")) {
		j.stretch.track(c.Ref).disturbed = c.Time
	}
}

// stayedReady reports whether the endpoint's pod is known to have been ready since well before then.
func (j *Judge) stayedReady(e endpoint, then time.Time) bool {
	pod := j.world.objects[e.pod]
	if pod == nil || !pod.ready || e.uid != "" && pod.uid != "" && e.uid != pod.uid {
		return false
	}
	disturbed := j.stretch.peek(e.pod).disturbed
	return disturbed.IsZero() || then.Sub(disturbed) > podLag
}

// missingFrom lists the endpoints that others lacks.
func missingFrom(others, endpoints []endpoint) []endpoint {
	known := make(map[endpoint]bool, len(others))
	for _, e := range others {
		known[e] = true
	}
	var missing []endpoint
	for _, e := range endpoints {
		if !known[e] {
			missing = append(missing, e)
		}
	}
	return missing
}

// followEndpoints records what the change dropped. It returns the endpoints that the change brought
// back although their pods stayed ready, and the change that had dropped the first of them.
func (j *Judge) followEndpoints(h *endpointHistory, c *change) (back []endpoint, left *event) {
	before, after := c.before.slice.ready, c.object.slice.ready
	for _, e := range missingFrom(after, before) {
		if j.stayedReady(e, c.Time) {
			if h.dropped == nil || len(h.dropped) >= maxDropped {
				h.dropped = map[endpoint]*event{}
			}
			h.dropped[e] = c.event
		}
	}
	for _, e := range missingFrom(before, after) {
		if drop := h.dropped[e]; drop != nil && j.stayedReady(e, drop.link.Time) && !j.expired(drop.link.Time) {
			if back = append(back, e); left == nil {
				left = drop
			}
		}
		delete(h.dropped, e)
	}
	return back, left
}

func (j *Judge) checkEndpoints(c *change) {
	if listsEndpoints(c.Ref) {
		j.checkEndpointFlap(c)
		j.checkOutage(c)
	}
}

func (j *Judge) checkEndpointFlap(c *change) {
	h := &j.stretch.track(c.Ref).endpoints
	// Going to or from an empty placeholder is an outage or nothing.
	if c.Verb != recording.Update || c.ByStep || c.before.slice.listed == 0 || c.object.slice.listed == 0 {
		h.dropped = nil
		return
	}
	back, left := j.followEndpoints(h, c)
	if len(back) == 0 || j.stepsMovedObject(c.object, &h.used, left.at) {
		return
	}
	flap := occurrence{rule: Flap, object: c.object, events: []*event{left, c.event}}
	flap.what = fmt.Sprintf("lost the endpoint of pod %s and got it back, while the pod stayed ready:", back[0].pod.Name)
	for _, field := range c.fields() {
		if isMembership(field) {
			flap.fields = append(flap.fields, field)
		}
	}
	j.report(flap)
}

func (j *Judge) checkOutage(c *change) {
	if c.object.slice.service == "" || inControlPlane(c.Ref) {
		return
	}
	service := c.object.service()
	h, counts := &j.stretch.track(service).endpoints, j.world.serving[service]
	if !h.sliced && (isSlice(c.Ref) || counts.slices > 0) {
		*h = endpointHistory{sliced: true}
	}
	if h.sliced != isSlice(c.Ref) {
		return
	}
	ready := counts.readyInEndpoints
	if h.sliced {
		ready = counts.readyInSlices
	}
	back, _ := j.followEndpoints(h, c)
	if ready == 0 {
		if len(c.before.slice.ready) > 0 {
			h.fell = c.event
		}
		return
	}
	fell := h.fell
	h.fell = nil
	if fell == nil || len(back) == 0 || c.ByStep || j.stepsMovedObject(c.object, &h.used, fell.at) {
		return
	}
	j.report(occurrence{
		rule: Outage, object: j.world.get(service), events: []*event{fell, c.event},
		what: fmt.Sprintf("had no ready endpoints for %s, while its pods stayed ready", c.Time.Sub(fell.link.Time).Abs().Round(time.Millisecond)),
	})
}
