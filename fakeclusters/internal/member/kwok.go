package member

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"net/netip"
	"strings"
	"sync"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/kwok/pkg/apis/internalversion"
	"sigs.k8s.io/kwok/pkg/apis/v1alpha1"
	"sigs.k8s.io/kwok/pkg/kwok/controllers"
	kwoklog "sigs.k8s.io/kwok/pkg/log"
	"sigs.k8s.io/kwok/pkg/utils/gotpl"
	"sigs.k8s.io/yaml"
)

//go:embed stages.yaml
var stagesYAML string

// kubelet plays every node of a member, with KWOK running inside this process.
type kubelet struct {
	config *rest.Config
	log    io.Writer
	pods   netip.Prefix

	mu        sync.Mutex
	last      netip.Addr
	addresses map[string]netip.Addr
}

// start runs KWOK until ctx ends.
func (k *kubelet) start(ctx context.Context) error {
	client, err := kubernetes.NewForConfig(k.config)
	if err != nil {
		return err
	}
	stages, err := loadStages()
	if err != nil {
		return err
	}
	const parallelism = 4
	controller, err := controllers.NewController(controllers.Config{
		TypedClient:               client,
		RESTClient:                client.RESTClient(),
		ManageAllNodes:            true,
		LocalStages:               stages,
		FuncMap:                   gotpl.FuncMap{"AddressOf": k.addressOf},
		PodPlayStageParallelism:   parallelism,
		NodePlayStageParallelism:  parallelism,
		NodeLeaseParallelism:      parallelism,
		PodsOnNodeSyncParallelism: 1,
	})
	if err != nil {
		return err
	}
	return controller.Start(kwoklog.NewContext(ctx, kwoklog.NewLogger(k.log, kwoklog.LevelInfo)))
}

// addressOf gives a pod its IP. KWOK's own pool gives a new one each time a stage is played, and
// forgets those in use when the API server restarts: either would look like churn.
func (k *kubelet) addressOf(uid string) string {
	k.mu.Lock()
	defer k.mu.Unlock()
	if _, known := k.addresses[uid]; !known {
		if k.last = k.last.Next(); !k.pods.Contains(k.last) {
			k.last = k.pods.Addr().Next()
		}
		k.addresses[uid] = k.last
	}
	return k.addresses[uid].String()
}

func loadStages() (map[internalversion.StageResourceRef][]*internalversion.Stage, error) {
	stages := map[internalversion.StageResourceRef][]*internalversion.Stage{}
	for document := range strings.SplitSeq(stagesYAML, "\n---\n") {
		var written v1alpha1.Stage
		if err := yaml.UnmarshalStrict([]byte(document), &written); err != nil {
			return nil, fmt.Errorf("KWOK stage: %w", err)
		}
		v1alpha1.SetObjectDefaults_Stage(&written)
		stage, err := internalversion.ConvertToInternalStage(&written)
		if err != nil {
			return nil, fmt.Errorf("KWOK stage %s: %w", written.Name, err)
		}
		stages[stage.Spec.ResourceRef] = append(stages[stage.Spec.ResourceRef], stage)
	}
	return stages, nil
}
