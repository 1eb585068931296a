package steps

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/fedrig/fedrig/internal/await"
	"github.com/fedrig/fedrig/scenarios"
)

// sighting is news of the objects that an assert covers in one cluster.
type sighting struct {
	cluster string
	// whole is set when objects are all there are; otherwise they have changed, or are gone.
	whole, gone bool
	objects     []scenarios.Object
	// err says why the cluster cannot be read just now.
	err error
}

// follow sends what a pattern covers in a cluster, and then each change to it, until ctx ends.
func (e *Executor) follow(ctx context.Context, c *client, pattern scenarios.Object, selector string, sightings chan<- sighting) {
	send := func(s sighting) {
		s.cluster = c.cluster
		select {
		case sightings <- s:
		case <-ctx.Done():
		}
	}
	for ctx.Err() == nil {
		var err error
		if isInterpreterCall(pattern) {
			err = e.followCalls(ctx, send)
		} else {
			err = followObjects(ctx, c, pattern, e.Namespace, selector, send)
		}
		switch {
		case meta.IsNoMatchError(err): // Its CRD may be on the way from the control plane.
			send(sighting{whole: true})
		case err != nil && ctx.Err() == nil:
			send(sighting{err: err})
		}
		_ = await.Sleep(ctx, 200*time.Millisecond)
	}
}

func followObjects(ctx context.Context, c *client, pattern scenarios.Object, namespace, selector string, send func(sighting)) error {
	t, err := c.locate(ctx, pattern, namespace)
	if err != nil {
		return err
	}
	options := t.listOptions(selector)
	found, err := t.api().List(ctx, options)
	if err != nil {
		return err
	}
	all := sighting{whole: true}
	for _, item := range found.Items {
		all.objects = append(all.objects, item.Object)
	}
	send(all)

	options.ResourceVersion = found.GetResourceVersion()
	changes, err := t.api().Watch(ctx, options)
	if err != nil {
		return err
	}
	defer changes.Stop()
	for event := range changes.ResultChan() {
		if object, isObject := event.Object.(*unstructured.Unstructured); isObject && event.Type != watch.Error {
			send(sighting{gone: event.Type == watch.Deleted, objects: []scenarios.Object{object.Object}})
		}
	}
	return nil
}

func isInterpreterCall(pattern scenarios.Object) bool {
	return pattern["apiVersion"] == "fedrig/v1" && pattern["kind"] == "InterpreterCall"
}

func (e *Executor) followCalls(ctx context.Context, send func(sighting)) error {
	for {
		changed := e.interpreter.Changed()
		send(sighting{whole: true, objects: e.interpreter.Calls()})
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
