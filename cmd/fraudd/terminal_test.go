package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

func TestCtrlCDuringTrainingLeavesTheOldModel(t *testing.T) {
	dir := trained(t)
	before := fraudd(t, dir, "score", "cards.csv", "-c", "m/fraudd.hcl")
	for _, out := range []string{"m", "new"} {
		cmd := exec.CommandContext(t.Context(), "fraudd", "train", "cards.csv", "--plugin", "kestrel", "--out", out, "--force", "--set", "epochs=1000000")
		cmd.Dir = dir
		terminal := must(pty.Start(cmd))
		defer terminal.Close()
		screen := bufio.NewReader(terminal)
		for shown := ""; !strings.Contains(shown, "training kestrel"); {
			shown = must(screen.ReadString('\r'))
		}
		must(terminal.WriteString("\x03"))
		rest, _ := io.ReadAll(screen) // a terminal ends with an error
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 130 || !strings.HasSuffix(string(rest), "interrupted\r\n") {
			t.Errorf("%v, after %q", cmd.ProcessState, rest)
		}
	}
	if left := must(filepath.Glob(filepath.Join(dir, "*"))); len(left) != 2 || len(must(os.ReadDir(filepath.Join(dir, "m")))) != 4 {
		t.Errorf("left %v", left)
	}
	if after := fraudd(t, dir, "score", "cards.csv", "-c", "m/fraudd.hcl"); string(after) != string(before) {
		t.Error("the old model changed")
	}
}

func TestScoreAnswersWhileItsInputIsStillOpen(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "fraudd", "score", "-", "-c", "m/fraudd.hcl")
	cmd.Dir = trained(t)
	in, out := must(cmd.StdinPipe()), bufio.NewScanner(must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	const rows = 20_000
	go func() { _, _ = io.WriteString(in, cards(rows, 3)) }()
	for line := range rows / 2 {
		if !out.Scan() {
			t.Fatalf("the output ended at line %d", line)
		}
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	for out.Scan() {
		continue
	}
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("after Ctrl-C: %v", cmd.ProcessState)
	}
}

func TestAClosedPipeDoesNotCostTheModel(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "cards.csv", cards(500, 1))
	write(t, dir, "secret.hcl", `plugin "limit" {
		command = ["limit"]
		env     = { TOKEN = "secret" }
	}`)
	cmd := exec.CommandContext(t.Context(), "fraudd", "train", "cards.csv", "-c", "secret.hcl", "--plugin", "kestrel", "--out", "m", "--set", "epochs=1")
	cmd.Dir = dir
	must(cmd.StdoutPipe()).Close()
	_ = cmd.Run() // it dies of SIGPIPE
	if mode := must(os.Stat(filepath.Join(dir, "m/fraudd.hcl"))).Mode(); mode != 0o600 {
		t.Errorf("a config with a plugin's variables has the mode %v", mode)
	}
}

func TestAnInterruptEndsACommandThatIsStuckOnAPipe(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "fraudd", "simulate")
	out := must(cmd.StdoutPipe())
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	must(out.Read(make([]byte, 1)))
	time.Sleep(200 * time.Millisecond) // for the pipe to fill
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("got %v", cmd.ProcessState)
	}
}
