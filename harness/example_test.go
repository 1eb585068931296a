package harness_test

import (
	"context"
	"fmt"
	"log"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/fedrig/fedrig/harness"
	"github.com/fedrig/fedrig/scenarios"
)

// Run a built-in scenario on an older release, and tell what it found.
func ExampleRun() {
	selected, err := scenarios.LoadAll("mcs-bidirectional")
	if err != nil {
		log.Fatal(err)
	}
	var options harness.Options
	options.Karmada = "v1.9.0"
	verdict := harness.Run(context.Background(), selected[0], options)
	fmt.Println(verdict.Status)
	for _, finding := range verdict.Findings {
		fmt.Println(finding.Story())
	}
}

// Start a federation, and give a controller its own identity in a member.
func ExampleStart() {
	ctx := context.Background()
	session, err := harness.Start(ctx, harness.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = session.Close() }()

	config, err := session.ConfigFor("member1", "my-controller")
	if err != nil {
		log.Print(err)
		return
	}
	nodes, err := kubernetes.NewForConfigOrDie(config).CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	fmt.Println(len(nodes.Items), err, session.Verdict().Status)
}
