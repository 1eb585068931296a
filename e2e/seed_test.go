package e2e_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/fedrig/fedrig/fakeclusters"
)

var seededResources = []schema.GroupVersionResource{
	{Group: "rbac.authorization.k8s.io", Version: "v1", Resource: "clusterroles"},
	{Group: "rbac.authorization.k8s.io", Version: "v1", Resource: "clusterrolebindings"},
	{Group: "rbac.authorization.k8s.io", Version: "v1", Resource: "roles"},
	{Group: "rbac.authorization.k8s.io", Version: "v1", Resource: "rolebindings"},
	{Group: "flowcontrol.apiserver.k8s.io", Version: "v1", Resource: "flowschemas"},
	{Group: "flowcontrol.apiserver.k8s.io", Version: "v1", Resource: "prioritylevelconfigurations"},
	{Group: "scheduling.k8s.io", Version: "v1", Resource: "priorityclasses"},
	{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"},
	{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"},
}

// standardObjects is what a new federation holds of the kinds that are seeded.
type standardObjects struct {
	// content is by cluster, resource and name, without what has to differ between two starts.
	content map[string]map[string]any
	uids    map[types.UID]bool
	// planted are the clusters and resources with an object from before the start.
	planted map[string]bool
}

func startAndReadStandardObjects(ctx context.Context) standardObjects {
	GinkgoHelper()
	federation, err := fakeclusters.Start(ctx, fakeclusters.Options{Karmada: karmada})
	Expect(err).NotTo(HaveOccurred())
	defer func() { Expect(federation.Close()).To(Succeed()) }()
	found := standardObjects{map[string]map[string]any{}, map[types.UID]bool{}, map[string]bool{}}
	for _, cluster := range append(federation.Members(), fakeclusters.ControlPlane) {
		config, err := federation.Config(cluster)
		Expect(err).NotTo(HaveOccurred())
		for _, resource := range seededResources {
			// What Karmada propagates to members may or may not have arrived.
			list, err := dynamic.NewForConfigOrDie(config).Resource(resource).List(ctx, metav1.ListOptions{LabelSelector: "!karmada.io/managed"})
			Expect(err).NotTo(HaveOccurred())
			for _, object := range list.Items {
				found.uids[object.GetUID()] = true
				if federation.Started().Sub(object.GetCreationTimestamp().Time) > time.Second {
					found.planted[cluster+"/"+resource.Resource] = true
				}
				found.content[filepath.Join(cluster, resource.Resource, object.GetNamespace(), object.GetName())] = lastingPart(object)
			}
		}
	}
	return found
}

func lastingPart(object unstructured.Unstructured) map[string]any {
	object.Object["metadata"] = map[string]any{"labels": object.GetLabels(), "annotations": object.GetAnnotations()}
	for _, path := range [][]string{
		{"status", "conditions"}, {"spec", "caBundle"}, {"spec", "service", "port"}, {"spec", "conversion", "webhook", "clientConfig"},
	} {
		unstructured.RemoveNestedField(object.Object, path...)
	}
	if _, aggregated := object.Object["aggregationRule"]; aggregated {
		delete(object.Object, "rules") // A controller fills them in, at its own pace.
	}
	return object.Object
}

// alterSeeds keeps each seed's size and time, so that the cache takes it for sound.
func alterSeeds(cache string, alter func([]byte) []byte) {
	GinkgoHelper()
	seeds, err := filepath.Glob(filepath.Join(cache, "seeds", "[^.]*"))
	Expect(err).NotTo(HaveOccurred())
	Expect(seeds).To(HaveLen(2), "the control plane's and the members'")
	for _, seed := range seeds {
		info, err := os.Stat(seed)
		Expect(err).NotTo(HaveOccurred())
		content, err := os.ReadFile(seed)
		Expect(err).NotTo(HaveOccurred())
		content = alter(content)
		Expect(len(content)).To(BeEquivalentTo(info.Size()))
		Expect(os.WriteFile(seed, content, 0o600)).To(Succeed())
		Expect(os.Chtimes(seed, info.ModTime(), info.ModTime())).To(Succeed())
	}
}

var _ = Describe("a start from the cache's seeds", Label("robustness"), func() {
	var (
		cache string
		first standardObjects
	)
	BeforeEach(func(ctx context.Context) {
		shared, err := fakeclusters.CacheDir()
		Expect(err).NotTo(HaveOccurred())
		Expect(fakeclusters.Prepare(ctx, fakeclusters.Options{Karmada: karmada})).Error().NotTo(HaveOccurred())
		cache = GinkgoT().TempDir()
		Expect(os.Symlink(filepath.Join(shared, "programs"), filepath.Join(cache, "programs"))).To(Succeed())
		GinkgoT().Setenv("FEDRIG_CACHE", cache)
		first = startAndReadStandardObjects(ctx)
	})

	It("gives the objects of a start without, under UIDs of their own", func(ctx context.Context) {
		second := startAndReadStandardObjects(ctx)
		Expect(first.planted).To(BeEmpty())
		Expect(second.content).To(BeComparableTo(first.content))
		for _, resource := range seededResources {
			Expect(second.planted).To(HaveKey("karmada/" + resource.Resource))
		}
		Expect(second.planted).To(And(HaveKey("member1/clusterroles"), HaveKey("member2/clusterroles")))
		Expect(second.uids).To(HaveLen(len(second.content)))
		for uid := range first.uids {
			Expect(second.uids[uid]).To(BeFalse())
		}
	})

	It("is told apart from a start without if a seed is wrong", Label("slow"), func(ctx context.Context) {
		alterSeeds(cache, func(seed []byte) []byte {
			var entries []struct {
				Key   []byte `json:"key"`
				Value []byte `json:"value"`
			}
			Expect(json.Unmarshal(seed, &entries)).To(Succeed())
			for i, entry := range entries {
				// The API server mends its roles, but not a priority class.
				entries[i].Value = bytes.ReplaceAll(entry.Value, []byte("system critical pods"), []byte("SYSTEM CRITICAL PODS"))
			}
			seed, err := json.Marshal(entries)
			Expect(err).NotTo(HaveOccurred())
			return seed
		})
		Expect(startAndReadStandardObjects(ctx).content).NotTo(BeComparableTo(first.content))
	})

	It("does without a seed that it cannot read, and keeps a new one", Label("slow"), func(ctx context.Context) {
		// Still JSON, so all entries but one are decoded.
		alterSeeds(cache, func(seed []byte) []byte { return bytes.Replace(seed, []byte(`"key":"L`), []byte(`"key":"?`), 1) })
		second := startAndReadStandardObjects(ctx)
		Expect(second.planted).To(BeEmpty())
		Expect(second.content).To(BeComparableTo(first.content))
		Expect(startAndReadStandardObjects(ctx).planted).To(And(HaveKey("karmada/clusterroles"), HaveKey("member1/clusterroles")))
	})
})
