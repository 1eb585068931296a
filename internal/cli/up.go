package cli

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fedrig/fedrig/fakeclusters"
	"github.com/fedrig/fedrig/internal/fault"
	"github.com/fedrig/fedrig/internal/leash"
	"github.com/fedrig/fedrig/scenarios"
)

func upCommand() *cobra.Command {
	var (
		options fakeclusters.Options
		members int
		trust   bool
	)
	cmd := &cobra.Command{
		Use:   "up [SCENARIO]",
		Short: "Run a federation for kubectl, until interrupted",
		Long: `Run a federation in the foreground until interrupted: a scenario's, without its steps, or one of
--members members with the MultiClusterService gate on.`,
		Example:           "  fedrig up --members 3\n  fedrig up mcs-bidirectional --karmada v1.9.0",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeScenarios,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) > 0 && cmd.Flags().Changed("members") {
				return fault.BadInput("give a scenario or --members, not both")
			}
			if options.Federation, err = federationToBringUp(args, members, trust); err != nil {
				return err
			}
			options.Progress = cmd.ErrOrStderr()
			return up(cmd, options)
		},
	}
	addKarmadaFlag(cmd, &options)
	addClusterFlags(cmd, &options)
	addTrustFlag(cmd, &trust)
	cmd.Flags().IntVar(&members, "members", 2, "start `N` members")
	return cmd
}

func federationToBringUp(args []string, members int, trust bool) (scenarios.Federation, error) {
	if len(args) > 0 {
		scenario, err := loadOne(args[0], true)
		if err != nil {
			return scenarios.Federation{}, err
		}
		// The steps will not run, so they need no trust.
		scenario.Spec.Steps = nil
		return scenario.Spec.Federation, checkTrust(trust, scenario)
	}
	if err := checkMembersFlag(members); err != nil {
		return scenarios.Federation{}, err
	}
	federation := scenarios.Federation{Overrides: []scenarios.Override{{Karmada: ">=1.8", FeatureGates: map[string]bool{"MultiClusterService": true}}}}
	for i := range members {
		federation.Members = append(federation.Members, scenarios.Member{Name: fmt.Sprint("member", i+1)})
	}
	return federation, nil
}

func up(cmd *cobra.Command, options fakeclusters.Options) error {
	federation, err := fakeclusters.Start(cmd.Context(), options)
	if err != nil {
		return err
	}
	announce(cmd.OutOrStdout(), federation)
	ctx, cancel := federation.Guard(cmd.Context())
	defer cancel()
	<-ctx.Done()
	lost := federation.Err()
	if err := federation.Close(); lost == nil {
		return err
	}
	return lost
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// announce tells how to reach a federation. All but the export are comments, so a shell can read it.
func announce(stdout io.Writer, federation *fakeclusters.Federation) {
	release, kubeconfig := federation.Release(), federation.Kubeconfig()
	say(stdout, "# Karmada %s is up until you interrupt it. Contexts: %s, %s", release.Karmada, fakeclusters.ControlPlane, strings.Join(federation.Members(), ", "))
	if release.Backend != fakeclusters.Existing {
		for _, cluster := range append([]string{fakeclusters.ControlPlane}, federation.Members()...) {
			say(stdout, "# Logs of %s: %s/%s", cluster, federation.LogDir(), cluster)
		}
	}
	if !plainWord.MatchString(kubeconfig) {
		kubeconfig = leash.Quote(kubeconfig)
	}
	say(stdout, "export KUBECONFIG=%s", kubeconfig)
}
