package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain builds the programs that the tests run, and puts them on the PATH.
func TestMain(m *testing.M) {
	bin, err := os.MkdirTemp("", "fraudd-test")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(bin)
	if out, err := exec.Command("go", "build", "-o", bin, ".", "./testdata/limit").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	// Plugins run on the Python of the tests. A link would lose a virtual environment.
	if python := os.Getenv("FRAUDD_PYTHON"); python != "" {
		if err := os.WriteFile(filepath.Join(bin, "python3"), fmt.Appendf(nil, "#!/bin/sh\nexec %q -B \"$@\"\n", must(exec.LookPath(python))), 0o700); err != nil {
			panic(err)
		}
	}
	if err := os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH")); err != nil {
		panic(err)
	}
	// No test may read or change the state of whoever runs it.
	if err := os.Setenv("XDG_STATE_HOME", filepath.Join(bin, "state")); err != nil {
		panic(err)
	}
	m.Run()
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("XDG_STATE_HOME", filepath.Join(env.WorkDir, "state"))
			return os.WriteFile(filepath.Join(env.WorkDir, "cards.csv"), []byte(cards(1500, 1)), 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// replace FROM TO OLD NEW... copies a file with some text changed.
			"replace": func(ts *testscript.TestScript, _ bool, args []string) {
				text := strings.NewReplacer(unescape(args[2:])...).Replace(ts.ReadFile(args[0]))
				ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(text), 0o600))
			},
			// chop FILE takes some bytes off a file's end.
			"chop": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.Truncate(ts.MkAbs(args[0]), int64(len(ts.ReadFile(args[0]))-10)))
			},
		},
	})
}

func unescape(args []string) []string {
	for i, arg := range args {
		args[i] = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t").Replace(arg)
	}
	return args
}

// cards returns a table in which fraud has a high risk, a large amount, and a taste
// for the web.
func cards(rows int, seed uint64) string {
	rng := rand.New(rand.NewPCG(seed, 0))
	var table strings.Builder
	table.WriteString("row_id,risk,amount,channel,is_fraud\n")
	for i := range rows {
		fraud := rng.IntN(10) / 9
		channel := []string{"shop", "phone", "web"}[min(rng.IntN(3)+fraud, 2)]
		fmt.Fprintf(&table, "%d,%.4f,%.2f,%s,%d\n", i, rng.NormFloat64()+2.5*float64(fraud), rng.ExpFloat64()*float64(50+100*fraud), channel, fraud)
	}
	return table.String()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fraudd runs a command in dir, and returns its standard output.
func fraudd(t *testing.T, dir string, args ...string) []byte {
	t.Helper()
	return runIn(t, dir, "fraudd", args...)
}

func runIn(t *testing.T, dir, program string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return out
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// trained returns a folder with cards.csv, and in m a model that learned from it.
func trained(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, "cards.csv", cards(1500, 1))
	fraudd(t, dir, "train", "cards.csv", "--plugin", "kestrel", "--out", "m", "--set", "epochs=20")
	return dir
}

func records(text []byte) [][]string { return must(csv.NewReader(bytes.NewReader(text)).ReadAll()) }

func csvOf(table [][]string) string {
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(table) // a builder cannot fail
	return text.String()
}

// setting returns a variable that a test cannot do without.
func setting(t *testing.T, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		t.Skipf("%s is not set", variable)
	}
	return value
}
