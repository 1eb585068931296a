package kind

import (
	"errors"
	"slices"
	"sync"
)

// pool holds the clusters that wait for another scenario. They are cleaned when they are taken,
// so the last scenario of a run pays for no cleaning.
var pool struct {
	sync.Mutex
	keepers int
	idle    []*instance
}

// Keep has closed members' clusters kept for reuse, until the returned function removes them.
func Keep() (remove func() error) {
	pool.Lock()
	defer pool.Unlock()
	pool.keepers++
	return sync.OnceValue(func() error {
		pool.Lock()
		pool.keepers--
		pool.Unlock()
		return evict(func(*instance) bool { return pool.keepers == 0 })
	})
}

// MakeRoom removes what killed runs left behind, and the idle clusters that fit none of the plans.
func MakeRoom(engine string, plans []Plan) error {
	return errors.Join(removeLeftovers(engine), evict(func(c *instance) bool { return !slices.Contains(plans, c.plan) }))
}

// evict removes the idle clusters that are unwanted, which it asks with the pool locked.
func evict(unwanted func(*instance) bool) error {
	pool.Lock()
	evicted := slices.DeleteFunc(slices.Clone(pool.idle), func(c *instance) bool { return !unwanted(c) })
	pool.idle = slices.DeleteFunc(pool.idle, unwanted)
	pool.Unlock()
	errs := make([]error, len(evicted))
	var removing sync.WaitGroup
	for i, c := range evicted {
		removing.Go(func() { errs[i] = c.remove() })
	}
	removing.Wait()
	return errors.Join(errs...)
}

// takeIdle returns nil if no idle cluster has the plan.
func takeIdle(plan Plan) *instance {
	pool.Lock()
	defer pool.Unlock()
	i := slices.IndexFunc(pool.idle, func(c *instance) bool { return c.plan == plan })
	if i < 0 {
		return nil
	}
	taken := pool.idle[i]
	pool.idle = slices.Delete(pool.idle, i, i+1)
	return taken
}

// giveBack keeps a cluster if anybody wants that, and removes it otherwise.
func giveBack(c *instance) error {
	pool.Lock()
	kept := pool.keepers > 0
	if kept {
		pool.idle = append(pool.idle, c)
	}
	pool.Unlock()
	if kept {
		return nil
	}
	return c.remove()
}
