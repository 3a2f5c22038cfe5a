package pluginhost

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// patience is far longer than anything takes, even on a loaded machine.
const patience = 30 * time.Second

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// playing returns a spec that runs this binary in a role.
func playing(role string) Spec {
	return Spec{Name: "test", Command: must(Self(role)), Timeout: patience}
}

// scripted returns a spec that runs a shell script, in which $SELF is this binary.
func scripted(t *testing.T, script string) Spec {
	t.Helper()
	spec := Spec{Name: "test", Command: []string{"sh", "plugin.sh"}, Dir: t.TempDir(), Timeout: patience}
	spec.Env = map[string]string{"SELF": must(os.Executable())}
	write(t, filepath.Join(spec.Dir, "plugin.sh"), script)
	return spec
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
}

// logBook keeps what is logged at Info and above.
type logBook struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBook) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBook) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func (b *logBook) await(t *testing.T, want string) {
	t.Helper()
	eventually(t, fmt.Sprintf("the log holds %.100q", want), func() bool { return strings.Contains(b.String(), want) })
}

func logged(t testing.TB, spec Spec) (*Plugin, *logBook) {
	book := new(logBook)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the log:\n%.5000s", book)
		}
	})
	return New(spec, hclog.New(&hclog.LoggerOptions{Output: book, DisableTime: true})), book
}

func start(t testing.TB, spec Spec) (ports.Scorer, *logBook) {
	t.Helper()
	p, book := logged(t, spec)
	s, err := p.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s, book
}

func startError(t *testing.T, spec Spec) error {
	t.Helper()
	p, _ := logged(t, spec)
	s, err := p.Start(t.Context())
	if err == nil {
		s.Close()
	}
	return err
}

// order has a puppet score one row with that text.
func order(ctx context.Context, s ports.Scorer, text string) error {
	return s.Score(ctx, fraud.Rows{N: 1, Numbers: []float32{1}, Width: 1, Texts: []string{text}, TextWidth: 1}, fraud.NewScores(1, 2))
}

func obey(t *testing.T, s ports.Scorer, text string) {
	t.Helper()
	if err := order(t.Context(), s, text); err != nil {
		t.Fatal(err)
	}
}

func answer(err error) string { return strings.TrimPrefix(fmt.Sprint(err), `=`) }

func pidOf(t *testing.T, s ports.Scorer) int {
	t.Helper()
	return toPID(t, answer(order(t.Context(), s, "pid")))
}

func toPID(t *testing.T, text string) int {
	t.Helper()
	pid, err := strconv.Atoi(text)
	if err != nil || pid <= 1 {
		t.Fatalf("%q is not a plugin's process id", text)
	}
	return pid
}

func signalTo(t *testing.T, pid int, signal syscall.Signal) {
	t.Helper()
	if err := syscall.Kill(pid, signal); err != nil {
		t.Fatal(err)
	}
}

// freeze returns once the plugin has stopped answering.
func freeze(t *testing.T, s ports.Scorer, pid int) {
	t.Helper()
	signalTo(t, pid, syscall.SIGSTOP)
	eventually(t, "it is frozen", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		return order(ctx, s, "") != nil
	})
}

// gone counts a zombie as gone, since a container may have nothing to reap orphans.
func gone(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) != nil || bytes.Contains(stat, []byte(") Z "))
}

func awaitGone(t *testing.T, pid int) {
	t.Helper()
	defer func() {
		if !gone(pid) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}()
	eventually(t, "the process is gone", func() bool { return gone(pid) })
}

// awaitSuccessor waits until another process than old serves.
func awaitSuccessor(t *testing.T, s ports.Scorer, old int) int {
	t.Helper()
	awaitGone(t, old)
	eventually(t, "it scores again", func() bool { return order(t.Context(), s, "") == nil })
	return pidOf(t, s)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

// host is a process in the role of host, which leads a process group.
type host struct {
	pid     int
	orders  io.Writer
	answers *bufio.Scanner
}

func startHost(t *testing.T, binary string, plugin Spec) host {
	t.Helper()
	cmd := exec.Command(binary, append([]string{"host"}, plugin.Command...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	h := host{orders: must(cmd.StdinPipe()), answers: bufio.NewScanner(must(cmd.StdoutPipe()))}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	h.pid = cmd.Process.Pid
	return h
}

func (h host) ask(order string) string {
	fmt.Fprintln(h.orders, order)
	h.answers.Scan()
	return h.answers.Text()
}
