package judge

import "github.com/fedrig/fedrig/harness/recording"

func (j *Judge) reportCrash(crash *recording.Crash) {
	component := recording.Ref{Cluster: crash.Cluster, Kind: kindComponent, Name: crash.Component}
	link := Link{Time: crash.Time, Ref: component, Verb: "exit", Writer: crash.Component, Fields: []string{}}
	j.report(occurrence{
		rule: Crash, object: &object{Ref: component}, events: []*event{newEvent(j.clock, link, nil)},
		what: "exited by itself: " + crash.Message,
	})
}
