package judge

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/fedrig/fedrig/harness/recording"
)

const observedGeneration = "/status/schedulerObservedGeneration"

// scheduleState follows a binding through the several writes that one scheduling takes.
type scheduleState struct {
	// underWay is set from a scheduling's first write until the scheduler has seen its own result.
	underWay bool
}

// checkReschedule goes by the traces that the scheduler leaves: the annotation with the applied
// placement, then the status. Its own write to the spec makes it run once more, which is not counted.
func (j *Judge) checkReschedule(c *change) {
	if !isBinding(c.Ref) || len(c.Object) == 0 {
		return
	}
	state := &j.stretch.track(c.Ref).schedule
	wasScheduled := gjson.GetBytes(c.before.raw, `status.conditions.#(type=="Scheduled").status`).Str != "False" &&
		gjson.GetBytes(c.before.raw, "status.schedulerObservedGeneration").Exists()
	newResult := c.Verb == recording.Create || c.touches("/spec/clusters")
	traces := schedulingTraces(c)
	if !newResult && len(traces) == 0 && !c.touches(observedGeneration) {
		return
	}
	again := len(traces) > 0 && !newResult && !state.underWay && wasScheduled && !c.ByStep
	state.underWay = newResult ||
		gjson.GetBytes(c.Object, "status.schedulerObservedGeneration").Int() != gjson.GetBytes(c.Object, "metadata.generation").Int()
	if !again {
		return
	}
	acts := j.actsOn(c.object, true, func(act) bool { return true })
	if !slices.ContainsFunc(acts, func(a act) bool { return !isCluster(a.ref) }) {
		j.report(occurrence{
			rule: Reschedule, object: c.object, fields: traces, events: []*event{c.event},
			what: "was scheduled again with the same result, though no step changed its workload or policy:",
		})
	}
}

func schedulingTraces(c *change) []string {
	signs := []string{appliedPlacement, "/status/lastScheduledTime"}
	// Releases without lastScheduledTime show only the observed generation. For a divided workload
	// they also raise it without scheduling.
	divided := gjson.GetBytes(c.Object, "spec.replicas").Int() > 0 &&
		gjson.GetBytes(c.Object, "spec.placement.replicaScheduling.replicaSchedulingType").Str == "Divided"
	if !divided {
		signs = append(signs, observedGeneration)
	}
	var traces []string
	for _, d := range c.diff {
		// Other controllers have been known to wipe the annotation, which is no scheduling yet.
		if slices.Contains(signs, d.Field) && d.After != nil {
			traces = append(traces, d.Field)
		}
	}
	return traces
}
