package pluginhost

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire"
)

func TestAKilledPluginIsRestartedWithItsSettings(t *testing.T) {
	t.Parallel()
	spec := playing("puppet")
	spec.Settings = []byte(`{"input": "amount"}`) // without it, the layout would change
	s, book := start(t, spec)
	pid := pidOf(t, s)
	for range 3 {
		signalTo(t, pid, syscall.SIGKILL)
		pid = awaitSuccessor(t, s, pid)
	}
	book.await(t, `[WARN]  test: plugin failed, restarting it: error="the plugin exited (signal: killed)"`)
	book.await(t, "[WARN]  test: plugin restarted")
	if err := s.Ready(); err != nil {
		t.Error(err)
	}
}

func TestAPluginThatIsKilledAgainAndAgainIsNotKeptWaiting(t *testing.T) {
	t.Parallel()
	s, _ := start(t, playing("puppet"))
	pid := pidOf(t, s)
	for range 12 { // a wait that only doubled would reach its limit
		signalTo(t, pid, syscall.SIGKILL)
		killed := time.Now()
		if pid = awaitSuccessor(t, s, pid); time.Since(killed) >= maxBackoff {
			t.Fatalf("a restart took %v", time.Since(killed))
		}
	}
}

func TestARestartedTrainerGetsItsFitAgain(t *testing.T) {
	t.Parallel()
	spec := scripted(t, `echo $$ > pid; exec "$SELF" hoarder`)
	p, book := logged(t, spec)
	job := hoarderJob(1)
	s := must(p.Load(t.Context(), must(p.Train(t.Context(), job, func(fraud.Progress) {}))))
	defer s.Close()

	signalTo(t, scriptPID(t, spec), syscall.SIGKILL)
	book.await(t, "plugin restarted")
	out := fraud.NewScores(1, 2)
	if err := s.Score(t.Context(), job.Train.Rows, out); err != nil || out.Fraud(0) != 0.75 {
		t.Errorf("got %v and %v", out.P, err)
	}
}

func scriptPID(t *testing.T, spec Spec) int {
	t.Helper()
	return toPID(t, strings.TrimSpace(string(must(os.ReadFile(filepath.Join(spec.Dir, "pid"))))))
}

func TestACrashFailsItsCallAndIsQuoted(t *testing.T) {
	t.Parallel()
	s, book := start(t, playing("puppet"))
	pid := pidOf(t, s)
	if err := order(t.Context(), s, "crash oh no"); err == nil {
		t.Error("the call succeeded")
	}
	awaitSuccessor(t, s, pid)
	book.await(t, `the plugin exited (exit status 2), saying \"panic: oh no\"`)
}

// Its process runs and its health service says SERVING, and nobody is calling.
func TestTheProbeFindsAnIdlePluginThatNoLongerScores(t *testing.T) {
	t.Parallel()
	s, book := start(t, playing("puppet"))
	obey(t, s, "sicken")
	book.await(t, "NaN is not a probability")
	book.await(t, "plugin restarted")
	obey(t, s, "")
}

func TestAFrozenPluginIsKilledAndRestarted(t *testing.T) {
	t.Parallel()
	spec := scripted(t, `echo $$ > pid; exec "$SELF" puppet`)
	spec.Timeout = 200 * time.Millisecond
	s, book := start(t, spec)
	pid := scriptPID(t, spec)
	signalTo(t, pid, syscall.SIGSTOP)

	var err error
	eventually(t, "a call fails", func() bool { err = order(t.Context(), s, ""); return err != nil })
	wantError(t, err, "did not answer within its timeout of 200ms")
	awaitGone(t, pid)
	book.await(t, "plugin restarted")
	eventually(t, "it scores again", func() bool { return order(t.Context(), s, "") == nil })
}

func TestRestartsBackOffWhileCallsFailFast(t *testing.T) {
	t.Parallel()
	spec := scripted(t, `if [ -e broken ]; then echo "no licence" >&2; exit 1; fi; exec "$SELF" puppet`)
	s, book := start(t, spec)
	pid := pidOf(t, s)
	write(t, filepath.Join(spec.Dir, "broken"), "")
	signalTo(t, pid, syscall.SIGKILL)

	book.await(t, "retry_in=80ms")
	wantError(t, s.Ready(), `restarting`, "no licence")
	wantError(t, order(t.Context(), s, ""), `restarting`, "no licence")

	if err := os.Remove(filepath.Join(spec.Dir, "broken")); err != nil {
		t.Fatal(err)
	}
	awaitSuccessor(t, s, pid)
}

func TestARestartMayNotChangeTheLayout(t *testing.T) {
	t.Parallel()
	spec := playing("puppet")
	spec.Dir = t.TempDir()
	s, book := start(t, spec)
	write(t, filepath.Join(spec.Dir, "input"), "another")
	signalTo(t, pidOf(t, s), syscall.SIGKILL)
	book.await(t, "now names other inputs")
	wantError(t, s.Ready(), "now names other inputs")

	s.Close()
	if err := s.Ready(); !errors.Is(err, wire.ErrClosed) {
		t.Errorf("closed while it was down, it gives %v", err)
	}
}

func TestCloseLetsACallInFlightFinish(t *testing.T) {
	t.Parallel()
	s, book := start(t, playing("puppet"))
	pid, signal := pidOf(t, s), filepath.Join(t.TempDir(), "go")
	scored, closed := make(chan error), make(chan error)
	go func() { scored <- order(t.Context(), s, "await "+signal) }()
	book.await(t, "awaiting")
	go func() { closed <- s.Close() }()
	eventually(t, "it is closing", func() bool { return s.Ready() != nil })

	time.Sleep(50 * time.Millisecond) // for a Close that does not wait to do its harm
	write(t, signal, "")
	if err := errors.Join(<-scored, <-closed); err != nil || !gone(pid) {
		t.Errorf("got %v, and gone is %t", err, gone(pid))
	}
}

func TestCloseEndsAFrozenPluginItsCallsAndItsChildren(t *testing.T) {
	t.Parallel()
	s, book := start(t, playing("puppet"))
	pid, child := pidOf(t, s), toPID(t, answer(order(t.Context(), s, "spawn")))
	scored := make(chan error)
	go func() { scored <- order(t.Context(), s, "await nothing") }()
	book.await(t, "awaiting")
	freeze(t, s, pid)

	s.Close()
	if err := <-scored; !errors.Is(err, wire.ErrClosed) || !gone(pid) {
		t.Errorf("got %v, and gone is %t", err, gone(pid))
	}
	awaitGone(t, child)
}

func TestAPluginsChildrenDieWithIt(t *testing.T) {
	t.Parallel()
	s, _ := start(t, playing("puppet"))
	pid, child := pidOf(t, s), toPID(t, answer(order(t.Context(), s, "spawn")))
	signalTo(t, pid, syscall.SIGKILL)
	awaitSuccessor(t, s, pid)
	awaitGone(t, child)
}
