// Package machine says how much this machine can hold.
package machine

import (
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
)

// MiB is a unit of memory.
const MiB = 1 << 20

// Footprint returns about how much memory a fake federation takes.
func Footprint(members int) int64 { return (700 + 200*int64(members)) * MiB }

var availableLine = regexp.MustCompile(`MemAvailable:\s*(\d+) kB`)

// Memory returns how much memory new processes can have, or 0 if that is not known.
func Memory() int64 {
	if runtime.GOOS == "darwin" {
		output, _ := exec.Command("sysctl", "-n", "hw.memsize").Output()
		return number(output)
	}
	var available int64
	info, _ := os.ReadFile("/proc/meminfo")
	if match := availableLine.FindSubmatch(info); match != nil {
		available = number(match[1]) << 10
	}
	for _, path := range []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		content, _ := os.ReadFile(path)
		if limit := number(content); limit > 0 && limit < available {
			available = limit
		}
	}
	return available
}

func number(text []byte) int64 {
	n, _ := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	return n
}

// Federations returns how many small federations can run side by side. One more than there are
// cores fills the time that each spends waiting for rest.
func Federations() int {
	count := runtime.GOMAXPROCS(0) + 1
	if memory := Memory(); memory > 0 {
		count = min(count, int(memory/Footprint(3)))
	}
	return max(1, count)
}
