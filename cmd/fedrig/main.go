// Command fedrig runs a real Karmada federation through scenarios, and fails on spurious churn.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"github.com/fedrig/fedrig/internal/cli"
)

func main() {
	// client-go would complain of each API server that a step stops on purpose.
	klog.SetLogger(logr.Discard())

	// Ctrl-C also ends a tee that reads our output, and the reports must still be written.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	ctx, interrupt := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		interrupt(errors.New("interrupted"))
		// A second signal kills at once; the children follow by themselves.
		signal.Stop(signals)
	}()
	os.Exit(cli.Main(ctx, os.Args[1:], os.Stdout, os.Stderr))
}
