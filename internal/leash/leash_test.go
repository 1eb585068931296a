package leash

import (
	"bufio"
	"context"
	"io"
	"os"
	"testing"

	. "github.com/onsi/gomega"
)

func TestACommandKeepsItsWordsAndStatus(t *testing.T) {
	g := NewWithT(t)
	const text = `it's "$HOME" ; *`
	output, err := Command(t.Context(), "sh", "-c", "printf %s "+Quote(text)+`; printf %s "$0"; exit 9`, text).Output()
	g.Expect(string(output)).To(Equal(text + text))
	g.Expect(err).To(MatchError("exit status 9"))
}

func TestCancellingEndsTheChildrenToo(t *testing.T) {
	g := NewWithT(t)
	read, write, err := os.Pipe()
	g.Expect(err).NotTo(HaveOccurred())
	ctx, cancel := context.WithCancel(t.Context())
	cmd := Command(ctx, "sh", "-c", "(sleep 30; echo survived) & echo started; wait")
	cmd.Stdout = write
	g.Expect(cmd.Start()).To(Succeed())
	g.Expect(write.Close()).To(Succeed())
	output := bufio.NewReader(read)
	g.Expect(output.ReadString('\n')).To(Equal("started\n"))

	cancel()
	g.Expect(cmd.Wait()).NotTo(Succeed())
	g.Expect(io.ReadAll(output)).To(BeEmpty())
}
