package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/fraudd/fraudd/adapters/pluginhost"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// stumpDir is a folder with data, and a config for the plugin in testdata/stump.
type stumpDir string

func newStumpDir(t *testing.T, program string) stumpDir {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, "cards.csv", cards(1500, 1))
	write(t, dir, "stump.hcl", `
		plugin "stump" {
			command = ["`+program+`"]
			env     = { TOKEN = "secret" }
		}
		scorer "stump" {}`)
	return stumpDir(dir)
}

func (d stumpDir) path(name string) string { return filepath.Join(string(d), name) }

func stumpArgs(flags ...string) []string {
	return append([]string{"sweep", "cards.csv", "-c", "stump.hcl", "--out", "s"}, flags...)
}

// sweep checks which cuts a sweep trains, and returns its table and the settings that it saves.
func (d stumpDir) sweep(t *testing.T, wantTrained string, flags ...string) string {
	t.Helper()
	for _, file := range must(filepath.Glob(d.path("trained *"))) {
		if err := os.Remove(file); err != nil {
			t.Fatal(err)
		}
	}
	table := fraudd(t, string(d), stumpArgs(flags...)...)
	var cuts []string
	for _, file := range must(filepath.Glob(d.path("trained *"))) {
		cuts = append(cuts, strings.TrimPrefix(file, d.path("trained ")))
	}
	if !slices.Equal(cuts, strings.Fields(wantTrained)) {
		t.Errorf("%q trained the cuts %v, want %s", flags, cuts, wantTrained)
	}
	_, scorer, _ := strings.Cut(string(must(os.ReadFile(d.path("s/fraudd.hcl")))), "scorer")
	return string(table) + scorer
}

// order has the plugin misbehave, until the returned function is called.
func (d stumpDir) order(t *testing.T, what string) (lift func()) {
	t.Helper()
	write(t, string(d), what, "")
	return func() {
		if err := os.Remove(d.path(what)); err != nil {
			t.Fatal(err)
		}
	}
}

// stop signals a sweep on one core while it trains the cut 2.
func (d stumpDir) stop(t *testing.T, signal os.Signal, flags ...string) {
	t.Helper()
	defer d.order(t, "hang 2")()
	cmd := exec.CommandContext(t.Context(), "fraudd", stumpArgs(flags...)...)
	cmd.Dir, cmd.Env = string(d), append(os.Environ(), "GOMAXPROCS=1")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); must(filepath.Glob(d.path("trained 2"))) == nil; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the sweep never reached the cut 2")
		}
	}
	if err := cmd.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	if cmd.Wait() == nil {
		t.Error("the sweep succeeded")
	}
}

func wantMatch(t *testing.T, got, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(got) {
		t.Errorf("no match for %s in:\n%s", pattern, got)
	}
}

func TestSweepingAThirdPartysPlugin(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "stump")
	runIn(t, ".", "go", "build", "-o", program, "./testdata/stump")
	const grid = "--grid=cut=9,1,2,3"
	unbroken := newStumpDir(t, program).sweep(t, "0 1 2 3 9", grid)
	wantUnbroken := func(t *testing.T, got string) {
		t.Helper()
		if got != unbroken {
			t.Errorf("got:\n%s\nbut an unbroken sweep gives:\n%s", got, unbroken)
		}
	}

	t.Run("its own grid", func(t *testing.T) {
		d := newStumpDir(t, program)
		got := d.sweep(t, "-1 0 2 9")
		wantMatch(t, got, `^rank +cut +slope +PR-AUC +log loss +rules' F1 +rules +conditions +merit +parameters\n1 +2 +1 +0\.\d+ +0\.\d+ +0\.\d+ +1 +1 +1\.\d+ +-\n2\* +0 +1 `)
		wantMatch(t, got, `\n- +9 +1 +failed: no row is above the cut\n(?s:.*)cut += 2\n +slope = 1\n`)
		if mode := must(os.Stat(d.path("s/fraudd.hcl"))).Mode(); mode != 0o600 {
			t.Errorf("a config with a plugin's variables has the mode %v", mode)
		}
		wantMatch(t, d.sweep(t, "", "--set", "cut=2"), `^rank +slope +PR-AUC.*\n1\* +1 .*\n2 +-1 .*\n\n`)
	})
	t.Run("Ctrl-C", func(t *testing.T) {
		d := newStumpDir(t, program)
		d.stop(t, os.Interrupt, grid)
		wantUnbroken(t, d.sweep(t, "2 3", grid))
	})
	t.Run("killed while it writes", func(t *testing.T) {
		d := newStumpDir(t, program)
		d.stop(t, os.Kill, grid)
		records := must(os.ReadFile(d.path("s/sweep.jsonl")))
		write(t, string(d), "s/sweep.jsonl", string(records[:len(records)-10]))
		wantUnbroken(t, d.sweep(t, "1 2 3", grid))
		wantUnbroken(t, d.sweep(t, "", grid))
	})
	t.Run("a crash", func(t *testing.T) {
		d := newStumpDir(t, program)
		lift := d.order(t, "crash 2")
		wantMatch(t, d.sweep(t, "0 1 2 3 9", grid), `\n- +2 +not finished: the plugin exited \(exit status 3\)`)
		lift()
		wantUnbroken(t, d.sweep(t, "2", grid))
	})
	t.Run("what is reused", func(t *testing.T) {
		d := newStumpDir(t, program)
		d.sweep(t, "0 1 3", "--grid=cut=3,1.0,1")
		wantUnbroken(t, d.sweep(t, "2 9", grid))
		d.sweep(t, "0 1", "--grid=cut=1", "--set=slope=2")
		write(t, string(d), "version", ".1")
		d.sweep(t, "0 1", "--grid=cut=1")
	})
}

func TestAPluginThatWillNotStartIsNoLastingFailure(t *testing.T) {
	t.Parallel()
	for _, spec := range []pluginhost.Spec{
		{Command: []string{"./absent"}},
		{Command: []string{"limit"}, SHA256: strings.Repeat("0", 64)},
		{Command: []string{"fraudd", "version"}},
	} {
		_, err := pluginhost.New(spec, hclog.NewNullLogger()).Train(t.Context(), fraud.Job{}, func(fraud.Progress) {})
		if _, refused := errors.AsType[ports.Refusal](err); err == nil || refused {
			t.Errorf("%v: got %v", spec.Command, err)
		}
	}
}
