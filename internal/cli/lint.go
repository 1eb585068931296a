package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/fedrig/fedrig/internal/batch"
	"github.com/fedrig/fedrig/internal/printable"
)

func lintCommand() *cobra.Command {
	var (
		selection batch.Selection
		trust     bool
	)
	cmd := &cobra.Command{
		Use:   "lint [PATH or NAME ...]",
		Short: "Validate scenarios without starting anything",
		Long: `Validate scenarios as run does before it starts anything. The fields of Karmada's own kinds, and of
custom ones, differ by release, and are checked when the scenario runs.`,
		Example:           "  fedrig lint my-scenarios/",
		ValidArgsFunction: completeScenarios,
		RunE: func(cmd *cobra.Command, args []string) error {
			selected, err := selection.Load(args...)
			if err != nil {
				return err
			}
			if err := checkTrust(trust, selected...); err != nil {
				return err
			}
			for _, scenario := range selected {
				say(cmd.OutOrStdout(), "ok  %s", printable.Line(cmp.Or(scenario.Path, scenario.Metadata.Name)))
			}
			return nil
		},
	}
	addSelectionFlags(cmd, &selection)
	addTrustFlag(cmd, &trust)
	return cmd
}
