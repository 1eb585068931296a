package machine

import (
	"math"
	"syscall"
)

// Disk returns how many bytes can still be written to the file system of dir.
func Disk(dir string) (int64, error) {
	var disk syscall.Statfs_t
	if err := syscall.Statfs(dir, &disk); err != nil {
		return 0, err
	}
	if disk.Blocks == 0 { // It has no size, as ramfs has none.
		return math.MaxInt64, nil
	}
	return int64(disk.Bavail * uint64(disk.Bsize)), nil
}
