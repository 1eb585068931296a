package contexts

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fedrig/fedrig/internal/fault"
)

func kubeconfigOf(t *testing.T, name string) string {
	path := filepath.Join(t.TempDir(), "config")
	NewWithT(t).Expect(os.WriteFile(path, fmt.Appendf(nil, `
clusters: [{name: %[1]s, cluster: {server: "https://127.0.0.1/%[1]s"}}]
users: [{name: %[1]s, user: {token: token-of-%[1]s}}]
contexts: [{name: %[1]s, context: {cluster: %[1]s, user: %[1]s}}]
`, name), 0o600)).To(Succeed())
	return path
}

func TestAListOfFilesIsOneFederation(t *testing.T) {
	g := NewWithT(t)
	file, err := Load(kubeconfigOf(t, "karmada-apiserver") + ":" + kubeconfigOf(t, "member1") + ":" + kubeconfigOf(t, "production"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(file.Config("karmada")).To(HaveField("Host", "https://127.0.0.1/karmada-apiserver"))
	g.Expect(file.Config("member2")).Error().To(MatchError(ContainSubstring("no context member2, only: karmada-apiserver, member1, production")))
	g.Expect(file.Extract("karmada", "member1")).To(And(
		ContainSubstring("current-context: karmada\n"), ContainSubstring("token-of-member1"), Not(ContainSubstring("production"))))
}

func TestAMissingFileIsBadInput(t *testing.T) {
	for _, path := range []string{"", "absent", kubeconfigOf(t, "karmada") + ":absent", t.TempDir()} {
		if _, err := Load(path); !fault.IsBadInput(err) {
			t.Errorf("%q: got %v", path, err)
		}
	}
}
