package fakeclusters

import (
	"fmt"

	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/machine"
)

// MaxMembers is the most that a federation can have: each takes a pod range of its own.
const MaxMembers = machine.MaxMembers

// checkSize refuses at once a federation that the kernel would kill halfway through its start.
func checkSize(members int, memory int64) error {
	if members > MaxMembers {
		return fault.BadInput("%d members are more than the limit of %d", members, MaxMembers)
	}
	if need := machine.Footprint(members); memory > 0 && need > memory {
		return fmt.Errorf("%d members need about %d MiB of memory, and %d MiB are free", members, need/machine.MiB, memory/machine.MiB)
	}
	return nil
}
