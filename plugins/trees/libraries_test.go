package trees_test

import (
	"cmp"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/trees"
)

func TestImportsAgreeWithTheLibraries(t *testing.T) {
	t.Run("made-up rows", func(t *testing.T) { compareWithLibraries(t) })
	t.Run("real rows", func(t *testing.T) {
		compareWithLibraries(t, filepath.Join(setting(t, "FRAUDD_DATA"), "ulb.csv.gz"))
	})
}

func setting(t *testing.T, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Skipf("set %s to run this test", name)
	}
	return value
}

func compareWithLibraries(t *testing.T, args ...string) {
	dir := t.TempDir()
	python := exec.CommandContext(t.Context(), setting(t, "FRAUDD_PYTHON"), append([]string{"testdata/libraries.py", dir}, args...)...)
	python.Env = append(os.Environ(), "OMP_NUM_THREADS=1")
	if out, err := python.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	forEach(t, dir, ".case", func(t *testing.T, name string, file []byte) {
		var want struct {
			Columns map[string][]string
			Scores  []float64
		}
		if err := json.Unmarshal(file, &want); err != nil {
			t.Fatal(err)
		}
		model := imported(t, string(read(t, filepath.Join(dir, name))))
		if strings.HasSuffix(name, "words") != (len(model.TextInputs()) > 0) {
			t.Errorf("the texts are %q", model.TextInputs())
		}
		var widest float64
		for i, got := range frauds(t, model, rowsOf(t, model, want.Columns, len(want.Scores))) {
			widest = max(widest, math.Abs(got-want.Scores[i]))
		}
		if t.Logf("the widest gap is %.2g", widest); widest > 1e-5 {
			t.Fail()
		}
	})
	forEach(t, dir, ".refused", func(t *testing.T, words string, file []byte) { wantError(t, trees.New().Import(file), words) })
}

func forEach(t *testing.T, dir, suffix string, test func(t *testing.T, name string, file []byte)) {
	paths, err := filepath.Glob(filepath.Join(dir, "*"+suffix))
	if len(paths) == 0 {
		t.Fatalf("found no %s file: %v", suffix, err)
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), suffix)
		t.Run(name, func(t *testing.T) { test(t, name, read(t, path)) })
	}
}

func rowsOf(t *testing.T, model *trees.Trees, columns map[string][]string, n int) fraud.Rows {
	rows := fraud.NewRows(n, len(model.Inputs()), len(model.TextInputs()))
	for i := range n {
		for j, name := range model.Inputs() {
			x, err := strconv.ParseFloat(cmp.Or(columns[name][i], "NaN"), 64)
			if err != nil {
				t.Fatal(err)
			}
			rows.Row(i)[j] = fraud.Narrow(x)
		}
		for j, name := range model.TextInputs() {
			rows.TextRow(i)[j] = columns[name][i]
		}
	}
	return rows
}
