package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/fedrig/fedrig/fakeclusters"
)

// version is set by make dist; go install leaves it to the build information.
var version string

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print fedrig's version and its default releases",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			own := version
			if info, known := debug.ReadBuildInfo(); known {
				own = cmp.Or(own, info.Main.Version)
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "fedrig %s (%s, %s/%s)\ndefault Karmada %s, Kubernetes %s\n",
				cmp.Or(own, "(devel)"), runtime.Version(), runtime.GOOS, runtime.GOARCH, fakeclusters.DefaultKarmada, fakeclusters.DefaultKubernetes)
			return err
		},
	}
}
