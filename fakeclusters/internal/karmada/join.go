package karmada

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/fedrig/fedrig/fakeclusters/internal/binaries"
	"github.com/fedrig/fedrig/fakeclusters/internal/kube"
	"github.com/fedrig/fedrig/fakeclusters/internal/pki"
	"github.com/fedrig/fedrig/internal/await"
	"github.com/fedrig/fedrig/internal/conditions"
	"github.com/fedrig/fedrig/internal/fault"
)

const clusterNamespace = "karmada-cluster"

var clusterResource = schema.GroupVersionResource{Group: "cluster.karmada.io", Version: "v1alpha1", Resource: "clusters"}

func (l *Link) clusters() dynamic.ResourceInterface {
	return l.plane.client.Dynamic.Resource(clusterResource)
}

// ClusterNames returns the members that a control plane knows.
func ClusterNames(ctx context.Context, client *kube.Client) ([]string, error) {
	list, err := client.Dynamic.Resource(clusterResource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, cluster := range list.Items {
		names = append(names, cluster.GetName())
	}
	return names, nil
}

// Register makes the member's Cluster, as karmadactl join does or by starting its agent.
func (l *Link) Register(ctx context.Context) error {
	if l.pulls() {
		return l.startAgent(ctx)
	}
	name := l.spec.Name
	system, err := l.client.CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	if err != nil {
		return err
	}
	token, impersonatorToken, err := l.grantAccess(ctx)
	if err != nil {
		return err
	}
	secrets := []*corev1.Secret{
		secret(name, map[string][]byte{"token": token, "caBundle": l.caPEM}),
		secret(name+"-impersonator", map[string][]byte{"token": impersonatorToken}),
	}
	if err := l.plane.client.Ensure(ctx, secrets[0], secrets[1]); err != nil {
		return err
	}
	cluster := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": clusterResource.GroupVersion().String(),
		"kind":       "Cluster",
		"metadata":   map[string]any{"name": name, "labels": l.spec.Labels},
		"spec": map[string]any{
			"id": string(system.UID), "syncMode": "Push", "apiEndpoint": l.endpoint(),
			"secretRef":             map[string]any{"namespace": clusterNamespace, "name": secrets[0].Name},
			"impersonatorSecretRef": map[string]any{"namespace": clusterNamespace, "name": secrets[1].Name},
			"provider":              l.spec.Provider, "region": l.spec.Region, "zones": l.spec.Zones,
		},
	}}
	cluster, err = l.clusters().Create(ctx, cluster, metav1.CreateOptions{})
	if apierrors.IsInvalid(err) {
		return fault.BadInput("federation.members: %w", err)
	}
	if err != nil {
		return fmt.Errorf("creating Cluster %s: %w", name, err)
	}
	owned, err := metadataPatch(metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(cluster, cluster.GroupVersionKind())}})
	if err != nil {
		return err
	}
	for _, secret := range secrets {
		if _, err := l.plane.client.CoreV1().Secrets(clusterNamespace).Patch(ctx, secret.Name, types.MergePatchType, owned, metav1.PatchOptions{}); err != nil {
			return err
		}
	}
	return nil
}

func (l *Link) account() string { return "karmada-" + l.spec.Name }
func (l *Link) role() string    { return "karmada-controller-manager:" + l.account() }

// grantAccess makes Karmada's two accounts in the member and returns their tokens.
func (l *Link) grantAccess(ctx context.Context) (token, impersonatorToken []byte, err error) {
	all := []string{"*"}
	err = l.client.Ensure(ctx, namespace(clusterNamespace),
		&rbacv1.ClusterRole{
			TypeMeta:   metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole"},
			ObjectMeta: metav1.ObjectMeta{Name: l.role()},
			Rules:      []rbacv1.PolicyRule{{Verbs: all, APIGroups: all, Resources: all}, {Verbs: []string{"get"}, NonResourceURLs: all}},
		},
		&rbacv1.ClusterRoleBinding{
			TypeMeta:   metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRoleBinding"},
			ObjectMeta: metav1.ObjectMeta{Name: l.role()},
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: l.role()},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: clusterNamespace, Name: l.account()}},
		})
	if err != nil {
		return nil, nil, err
	}
	if token, err = l.accountToken(ctx, l.account()); err != nil {
		return nil, nil, err
	}
	impersonatorToken, err = l.accountToken(ctx, "karmada-impersonator")
	return token, impersonatorToken, err
}

func (l *Link) accountToken(ctx context.Context, account string) (token []byte, err error) {
	request := secret(account, nil)
	request.Type, request.Annotations = corev1.SecretTypeServiceAccountToken, map[string]string{corev1.ServiceAccountNameKey: account}
	err = l.client.Ensure(ctx, &corev1.ServiceAccount{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ServiceAccount"},
		ObjectMeta: metav1.ObjectMeta{Namespace: clusterNamespace, Name: account},
	}, request)
	if err != nil {
		return nil, err
	}
	err = await.Until(ctx, func(ctx context.Context) error {
		filled, err := l.client.CoreV1().Secrets(clusterNamespace).Get(ctx, account, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if token = filled.Data[corev1.ServiceAccountTokenKey]; len(token) == 0 {
			return fmt.Errorf("%s has issued no token for %s", l.spec.Name, account)
		}
		return nil
	})
	return token, err
}

func (l *Link) startAgent(ctx context.Context) error {
	site, name := l.plane.site, l.spec.Name
	agent := site.Group.Find(name, binaries.Agent)
	if agent == nil {
		own, err := site.Kubeconfig(name, binaries.Agent, l.cluster)
		if err != nil {
			return err
		}
		config, err := site.CA.Config(l.toPlane.Port.Address(), pki.Writer(binaries.Agent))
		if err != nil {
			return err
		}
		plane := site.Group.Path(name, "control-plane.kubeconfig")
		if err := pki.WriteKubeconfig(plane, Name, map[string]*rest.Config{Name: config}); err != nil {
			return err
		}
		args := []string{
			"--kubeconfig=" + own, "--karmada-kubeconfig=" + plane, "--cluster-name=" + name, "--cluster-api-endpoint=" + l.endpoint(),
			"--cluster-provider=" + l.spec.Provider, "--cluster-region=" + l.spec.Region,
		}
		if len(l.spec.Zones) > 0 {
			args = append(args, "--cluster-zones="+strings.Join(l.spec.Zones, ","))
		}
		spec, err := l.plane.controllerSpec(name, binaries.Agent, args)
		if err != nil {
			return err
		}
		if agent, err = site.Group.Add(spec); err != nil {
			return err
		}
	}
	if err := agent.Start(ctx); err != nil {
		return err
	}
	labelled, err := metadataPatch(metav1.ObjectMeta{Labels: l.spec.Labels})
	if err != nil {
		return err
	}
	_, err = l.clusters().Patch(ctx, name, types.MergePatchType, labelled, metav1.PatchOptions{})
	return err
}

// AwaitReady waits until the member can be scheduled to.
func (l *Link) AwaitReady(ctx context.Context) error {
	return await.Until(ctx, func(ctx context.Context) error {
		cluster, err := l.clusters().Get(ctx, l.spec.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if err := conditions.Require(cluster, "Ready"); err != nil {
			return err
		}
		if apis, _, _ := unstructured.NestedFieldNoCopy(cluster.Object, "status", "apiEnablements"); apis == nil {
			return fmt.Errorf("%s has not reported its APIs", l.spec.Name)
		}
		taints, _, _ := unstructured.NestedSlice(cluster.Object, "spec", "taints")
		if len(taints) > 0 {
			return fmt.Errorf("%s is still tainted: %v", l.spec.Name, taints)
		}
		return nil
	})
}

// Unregister deletes the member's Cluster and then Karmada's access to it, as karmadactl unjoin does.
func (l *Link) Unregister(ctx context.Context) error {
	name := l.spec.Name
	if err := l.clusters().Delete(ctx, name, metav1.DeleteOptions{}); err != nil {
		return err
	}
	err := await.Gone(ctx, "Cluster "+name, func(ctx context.Context) error {
		_, err := l.clusters().Get(ctx, name, metav1.GetOptions{})
		return err
	})
	if err != nil {
		return err
	}
	if agent := l.plane.site.Group.Find(name, binaries.Agent); agent != nil {
		agent.Stop()
	}
	for _, deleted := range []error{
		// Left to the garbage collector, these could outlive the next join and hold a dead token.
		l.plane.client.CoreV1().Secrets(clusterNamespace).Delete(ctx, name, metav1.DeleteOptions{}),
		l.plane.client.CoreV1().Secrets(clusterNamespace).Delete(ctx, name+"-impersonator", metav1.DeleteOptions{}),
		l.client.RbacV1().ClusterRoleBindings().Delete(ctx, l.role(), metav1.DeleteOptions{}),
		l.client.RbacV1().ClusterRoles().Delete(ctx, l.role(), metav1.DeleteOptions{}),
		l.client.CoreV1().Namespaces().Delete(ctx, clusterNamespace, metav1.DeleteOptions{}),
	} {
		if !apierrors.IsNotFound(deleted) {
			err = errors.Join(err, deleted)
		}
	}
	if err != nil {
		return err
	}
	return await.Gone(ctx, name+"'s namespace "+clusterNamespace, func(ctx context.Context) error {
		_, err := l.client.CoreV1().Namespaces().Get(ctx, clusterNamespace, metav1.GetOptions{})
		return err
	})
}

func secret(name string, data map[string][]byte) *corev1.Secret {
	return &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Namespace: clusterNamespace, Name: name},
		Data:       data,
	}
}

func metadataPatch(metadata metav1.ObjectMeta) ([]byte, error) {
	return json.Marshal(metav1.PartialObjectMetadata{ObjectMeta: metadata})
}
