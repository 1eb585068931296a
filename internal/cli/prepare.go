package cli

import (
	"github.com/spf13/cobra"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/scenarios"
)

func prepareCommand() *cobra.Command {
	var (
		options fakeclusters.Options
		all     bool
	)
	cmd := &cobra.Command{
		Use:   "prepare",
		Short: "Build the programs into the cache, and run nothing",
		Long: `Build etcd, Kubernetes and Karmada from Go modules into $FEDRIG_CACHE, or else fedrig in your cache
folder. A run does the same on first use; afterwards it needs neither Go nor the network.`,
		Example: "  fedrig prepare\n  fedrig prepare --karmada v1.9.0",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.Progress = cmd.ErrOrStderr()
			if all {
				options.Federation = scenarios.Federation{
					Members:    []scenarios.Member{{Mode: "pull"}},
					Components: []string{"karmada-scheduler-estimator", "karmada-descheduler"},
				}
			}
			release, err := fakeclusters.Prepare(cmd.Context(), options)
			if err == nil {
				say(cmd.OutOrStdout(), "Karmada %s and Kubernetes %s are ready.", release.Karmada, release.Kubernetes)
			}
			return err
		},
	}
	addKarmadaFlag(cmd, &options)
	addClusterFlags(cmd, &options)
	cmd.Flags().BoolVar(&all, "extras", true, "also build the agent, estimator and descheduler, which only some scenarios run")
	return cmd
}
