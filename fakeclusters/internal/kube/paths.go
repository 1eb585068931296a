package kube

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var pathFlag = regexp.MustCompile(`^--[\w-]*(file|dir|path|config)$`)

// anchorPaths makes absolute the existing files that flags name, and returns those too. Only Go
// callers can give such flags: a scenario's are refused.
func anchorPaths(args []string) (anchored, files []string) {
	anchored = slices.Clone(args)
	for i, arg := range args {
		flag, value, _ := strings.Cut(arg, "=")
		if i > 0 && !strings.HasPrefix(arg, "-") {
			flag, value = args[i-1], arg
		}
		if !pathFlag.MatchString(flag) {
			continue
		}
		if _, err := os.Stat(value); err != nil {
			continue
		}
		if file, err := filepath.Abs(value); err == nil {
			anchored[i], files = strings.TrimSuffix(arg, value)+file, append(files, file)
		}
	}
	return anchored, files
}
