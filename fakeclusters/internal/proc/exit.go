package proc

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// Exit is the error of a process that ended by itself.
type Exit struct {
	Cluster, Program string
	status, tail     string
}

func (p *Process) exit(status string) *Exit {
	exit := &Exit{Cluster: p.Cluster, Program: p.Program.Name, status: status, tail: tail(p.LogFile())}
	if err := p.group.CheckDisk(); err != nil {
		exit.tail += "\n" + err.Error()
	}
	return exit
}

func (e *Exit) Error() string {
	return fmt.Sprintf("%s/%s exited with status %s. Its log ends:\n%s", e.Cluster, e.Program, e.status, e.tail)
}

// MachineFault reports whether the machine, and not the program, is to blame.
func (e *Exit) MachineFault() bool {
	return e.says("address already in use", "no space left on device", "too many open files")
}

func (e *Exit) refusedFlag() bool {
	return e.says("unknown flag", "unknown shorthand flag", "invalid argument", "Invalid value", "flag needs an argument",
		"does not take any arguments", "strict decoding error", "does not exist")
}

func (e *Exit) says(complaints ...string) bool {
	return slices.ContainsFunc(complaints, func(complaint string) bool { return strings.Contains(e.tail, complaint) })
}

// tail returns a log's last lines or, after a panic, its first lines, which name the cause.
func tail(path string) string {
	const window, wanted, width = 256 << 10, 15, 400
	file, err := os.Open(path)
	if err != nil {
		return "  (" + err.Error() + ")"
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.Size() > window {
		_, _ = file.Seek(-window, io.SeekEnd)
	}
	content, _ := io.ReadAll(file)
	lines := strings.Split(strings.TrimSpace(string(content)), "\n")
	first := max(0, len(lines)-wanted)
	for i, line := range lines {
		if strings.HasPrefix(line, "panic: ") {
			first = max(0, i-1) // etcd logs the cause, and then panics without it.
		} else if strings.HasPrefix(line, "fatal error: ") || strings.HasPrefix(line, "Error: ") {
			first = i
		}
	}
	lines = lines[first:min(len(lines), first+wanted)]
	for i, line := range lines {
		lines[i] = "  " + strings.ToValidUTF8(line[:min(len(line), width)], "")
	}
	return strings.Join(lines, "\n")
}
