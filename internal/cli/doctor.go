package cli

import (
	"github.com/spf13/cobra"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/internal/doctor"
	"github.com/fedrig/fedrig/internal/fault"
)

func doctorCommand() *cobra.Command {
	var (
		backend fakeclusters.Backend
		members int
	)
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Check that this machine can run a federation, and say what to do if not",
		Example: "  fedrig doctor\n  fedrig doctor --members 20\n  fedrig doctor --backend kind",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if backend != fakeclusters.Fake && backend != fakeclusters.Kind {
				return fault.BadInput("unknown backend %q: use fake or kind", backend)
			}
			if err := checkMembersFlag(members); err != nil {
				return err
			}
			needs := doctor.Needs{Members: members, Kind: backend == fakeclusters.Kind}
			status := 0
			for _, check := range doctor.Examine(doctor.Gather(cmd.Context(), needs), needs) {
				say(cmd.OutOrStdout(), "%-4s  %s: %s", check.Status, check.Name, printableText(check.Found))
				if check.Remedy != "" {
					say(cmd.OutOrStdout(), "      %s", check.Remedy)
				}
				if check.Status == doctor.Failure {
					status = exitHarness
				}
			}
			return exitWith(status)
		},
	}
	cmd.Flags().StringVar((*string)(&backend), "backend", string(fakeclusters.Fake), "check for members that are `fake|kind`")
	cmd.Flags().IntVar(&members, "members", 2, "check for `N` members")
	return cmd
}
