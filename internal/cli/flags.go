package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/internal/batch"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/outdir"
	"github.com/fedrig/fedrig/scenarios"
)

func addKarmadaFlag(cmd *cobra.Command, options *fakeclusters.Options) {
	cmd.Flags().StringVar(&options.Karmada, "karmada", "", "Karmada `VERSION`, branch or source folder (default "+fakeclusters.DefaultKarmada+")")
}

// addClusterFlags adds the flags that say what the clusters are.
func addClusterFlags(cmd *cobra.Command, options *fakeclusters.Options) {
	flags := cmd.Flags()
	flags.StringVar(&options.Kubernetes, "kubernetes", "", "Kubernetes `VERSION` or folder of its programs (default "+fakeclusters.DefaultKubernetes+")")
	flags.StringVar((*string)(&options.Backend), "backend", "", "what the members are: `fake|kind` (default fake)")
	flags.StringVar(&options.NodeImage, "node-image", "", "the `IMAGE` of kind members' nodes (default kind's own)")
	_ = cmd.RegisterFlagCompletionFunc("backend", cobra.FixedCompletions([]string{"fake", "kind"}, cobra.ShellCompDirectiveNoFileComp))
}

func checkMembersFlag(members int) error {
	if members < 1 || members > fakeclusters.MaxMembers {
		return fault.BadInput("--members must be from 1 to %d", fakeclusters.MaxMembers)
	}
	return nil
}

func addSelectionFlags(cmd *cobra.Command, selection *batch.Selection) {
	cmd.Flags().StringVarP(&selection.Selector, "selector", "l", "", "only scenarios whose labels match this `SELECTOR`, such as area=mcs")
	cmd.Flags().StringVar(&selection.Shard, "shard", "", "only shard `I/N` of the selection, with I from 0")
}

func addTrustFlag(cmd *cobra.Command, trust *bool) {
	cmd.Flags().BoolVar(trust, "trust", false, "allow scripts, files outside a scenario's folder, and addresses other than loopback")
}

func addOutFlag(cmd *cobra.Command, out *string) {
	cmd.Flags().StringVar(out, "out", "", "`DIR` for the reports, recordings and logs (default a new folder in fedrig-out)")
}

// claimOut makes the folder given as --out ready, or a new one if none was given.
func claimOut(out string) (string, error) {
	if out == "" {
		// A folder a run, so that runs side by side leave each other alone.
		parent := "fedrig-out"
		if os.MkdirAll(parent, 0o755) != nil {
			parent = os.TempDir()
		}
		var err error
		if out, err = os.MkdirTemp(parent, time.Now().Format("20060102-150405-")); err != nil {
			return "", err
		}
	}
	return filepath.Clean(out), outdir.Claim(out)
}

// checkTrust refuses, before anything starts, what the user's own files may do only with --trust.
func checkTrust(trust bool, selected ...*scenarios.Scenario) error {
	var refusals []error
	for _, scenario := range selected {
		if !trust && scenario.Path != "" {
			refusals = append(refusals, scenario.CheckUntrusted())
		}
	}
	if err := errors.Join(refusals...); err != nil {
		return fault.BadInput("%w", err)
	}
	return nil
}

// loadOne loads the single scenario that a command works on.
func loadOne(pathOrName string, trust bool) (*scenarios.Scenario, error) {
	selected, err := batch.Selection{}.Load(pathOrName)
	if err != nil {
		return nil, err
	}
	if len(selected) != 1 {
		return nil, fault.BadInput("%s holds %d scenarios; name one", pathOrName, len(selected))
	}
	return selected[0], checkTrust(trust, selected[0])
}

// completeScenarios offers the built-in names; when none fits, the shell offers files.
func completeScenarios(_ *cobra.Command, _ []string, prefix string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	builtin, _ := scenarios.Builtin()
	for _, scenario := range builtin {
		if strings.HasPrefix(scenario.Metadata.Name, prefix) {
			names = append(names, cobra.CompletionWithDesc(scenario.Metadata.Name, scenario.Spec.Description))
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}
