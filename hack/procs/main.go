// Command procs prints how many end-to-end specs this machine can run at once.
package main

import (
	"fmt"

	"github.com/fedrig/fedrig/internal/machine"
)

func main() {
	fmt.Println(machine.Federations())
}
