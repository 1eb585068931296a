package cli

import (
	"text/tabwriter"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/fedrig/fedrig/internal/batch"
	"github.com/fedrig/fedrig/internal/printable"
)

func listCommand() *cobra.Command {
	var selection batch.Selection
	cmd := &cobra.Command{
		Use:     "list [PATH ...]",
		Short:   "List the built-in scenarios, or those in files and folders",
		Example: "  fedrig list\n  fedrig list -l area=mcs",
		RunE: func(cmd *cobra.Command, args []string) error {
			selected, err := selection.Load(args...)
			if err != nil {
				return err
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			say(table, "NAME\tLABELS\tDESCRIPTION")
			for _, s := range selected {
				say(table, "%s\t%s\t%s", s.Metadata.Name, printable.Line(labels.Set(s.Metadata.Labels).String()), printable.Line(s.Spec.Description))
			}
			return table.Flush()
		},
	}
	addSelectionFlags(cmd, &selection)
	return cmd
}
