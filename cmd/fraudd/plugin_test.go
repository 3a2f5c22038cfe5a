package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// transcript runs fraudd in dir, and returns all that it printed and whether it succeeded.
func transcript(t *testing.T, dir string, args ...string) (string, bool) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "fraudd", args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	return string(out), err == nil
}

// expect runs fraudd, and checks its outcome and that it printed each of the texts.
func expect(t *testing.T, dir string, succeeds bool, args []string, texts ...string) string {
	t.Helper()
	out, succeeded := transcript(t, dir, args...)
	if succeeded != succeeds {
		t.Errorf("fraudd %q succeeded: %v\n%s", args, succeeded, out)
	}
	for _, text := range texts {
		if !strings.Contains(out, text) {
			t.Errorf("fraudd %q did not print %q:\n%s", args, text, out)
		}
	}
	return out
}

// withFlawed returns a folder that holds the program flawed.
func withFlawed(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	runIn(t, ".", "go", "build", "-o", dir, "./testdata/flawed")
	return dir
}

func TestPluginCommands(t *testing.T) {
	t.Parallel()
	dir := withFlawed(t)
	for name, test := range map[string]func(*testing.T, string){
		"verify finds each flaw":   verifyFindsEachFlaw,
		"verify finds its subject": verifyFindsItsSubject,
		"list":                     listShowsEveryPlugin,
	} {
		t.Run(name, func(t *testing.T) { test(t, dir) })
	}
}

func verifyFindsEachFlaw(t *testing.T, dir string) {
	const starts, scores = "starts, and accepts its settings", "scores batches of any size"
	failure := regexp.MustCompile(`(?m)^  FAIL  (.*)$`)
	for flaw, want := range map[string]struct {
		failed []string
		text   string
	}{
		"sound":    {nil, "9 passed, 0 warned, 0 failed"},
		"mean":     {nil, "the abilities: score, chain"},
		"gapless":  {nil, "warn  scores missing and extreme values\n        with \"x\" missing"},
		"chatty":   {[]string{starts}, `printed "loading" in place of its handshake`},
		"dead":     {[]string{starts}, "no licence key"},
		"needy":    {[]string{starts}, "set a region"},
		"deaf":     {[]string{"exits when its standard input closes"}, "had to be killed"},
		"lax":      {[]string{"refuses an unknown setting", scores}, `it accepted the setting "no_such_setting"`},
		"nan":      {[]string{scores}, "NaN is not a probability"},
		"small":    {[]string{scores, "scores concurrent calls"}, "testdata/flawed/main.go"},
		"swapped":  {[]string{scores}, `an ensemble's are the stages of its chain, ["a" "b"]`},
		"importer": {[]string{scores}, "only with a model file"},
		"random":   {[]string{"scores each row by itself", "scores concurrent calls", "survives odd values"}, "or from chance"},
		"unseeded": {[]string{"gives the same bits for the same job"}, "Take all chance from the job's seed"},
		"zeros":    {[]string{"makes rows that lie among the frauds", "takes all its chance from the seed"}, "far from the frauds'"},
	} {
		t.Run(flaw, func(t *testing.T) {
			t.Parallel()
			out := expect(t, dir, want.failed == nil, []string{"plugin", "verify", "--", "./flawed", flaw}, want.text)
			var failed []string
			for _, match := range failure.FindAllStringSubmatch(out, -1) {
				failed = append(failed, match[1])
			}
			if !slices.Equal(failed, want.failed) {
				t.Errorf("it failed %q, want %q:\n%s", failed, want.failed, out)
			}
		})
	}
	for _, flaw := range []string{"mute", "frozen"} {
		expect(t, dir, false, []string{"plugin", "verify", "--timeout", "1s", "--", "./flawed", flaw}, "did not finish within 1s", "1 failed")
	}
}

func verifyFindsItsSubject(t *testing.T, dir string) {
	write(t, dir, "score.txt", "0.5")
	write(t, dir, "verify.hcl", fmt.Sprintf(`
		plugin "needy" {
		  command = ["./flawed", "needy"]
		  sha256  = "%x"
		}
		plugin "importer" { command = ["./flawed", "importer"] }
		plugin "spare" { command = ["./flawed", "sound"] }
		scorer "north" {
		  plugin = "needy"
		  config { region = "north" }
		}
		scorer "importer" { model = "score.txt" }
		augmenter "near" { plugin = "smote" }
		policy { scorer = "north" }`, sha256.Sum256(must(os.ReadFile(filepath.Join(dir, "flawed"))))))
	write(t, dir, "pinned.hcl", fmt.Sprintf("plugin \"p\" {\n command = [\"./flawed\", \"sound\"]\n sha256 = \"%064d\"\n}", 0))
	for _, tc := range []struct {
		args     string
		succeeds bool
		texts    []string
	}{
		{"-c verify.hcl", true, []string{"north\n", "importer\n", "spare\n", "27 passed"}},
		{"needy -c verify.hcl", true, []string{"north\n", "9 passed"}},
		{`north -c verify.hcl --set region=""`, false, []string{"set a region"}},
		{"near -c verify.hcl --set neighbors=3", false, []string{`did you mean "neighbours"?`}},
		{"--set region=south -- ./flawed needy", true, nil},
		{"isoforest --set trees=20", true, []string{"ok    learns with no labels"}},
		{"ensemble --set blend=mean", true, []string{"ok    without training, scores each row by itself", "0 warned"}},
		{"smote --set smote.neighbours=3", true, []string{"ok    takes all its chance from the seed"}},
		{"-c pinned.hcl", false, []string{"not the pinned"}},
		{"-c verify.hcl --set region=x", false, []string{"name one of north, importer, spare"}},
		{"kestrl", false, []string{`did you mean "kestrel"?`}},
		{"./flawed", false, []string{"put -- before it"}},
		{"-- ./absent", false, []string{"no such file"}},
		{"kestrel -- ./flawed", false, []string{"either one NAME"}},
		{"", false, []string{"name a plugin"}},
	} {
		expect(t, dir, tc.succeeds, strings.Fields("plugin verify "+tc.args), tc.texts...)
	}
}

func listShowsEveryPlugin(t *testing.T, dir string) {
	expect(t, dir, true, []string{"plugin", "list"}, "(built in)\n  abilities  score, train, unsupervised\n", "neighbours = 5", `prefilters = ["kestrel"]`)

	write(t, dir, "list.hcl", `
		plugin "dead" { command = ["./flawed", "dead"] }
		plugin "needy" { command = ["./flawed", "needy"] }
		plugin "mean" { command = ["./flawed", "mean"] }
		plugin "limit" { command = ["limit"] }
		scorer "limit" {
		  config { max = 7 }
		}
		scorer "north" {
		  plugin = "needy"
		  config { region = "north" }
		}
		policy { scorer = "limit" }`)
	expect(t, dir, false, []string{"plugin", "list", "-c", "list.hcl"},
		"limit 0.1.0\n  abilities  score\n  inputs     amount\n  settings   max = 500\n",
		"inputs     a, b\n", "region = \"north\"\n  if unset   set a region\n", "dead\n  error      ", "no licence key", "broken: dead;")

	cmd := exec.CommandContext(t.Context(), "fraudd", "plugin", "list", "-c", filepath.Join(dir, "list.hcl"), "--json")
	out, _ := cmd.Output() // it fails, as above
	var list pluginList
	if err := json.Unmarshal(out, &list); err != nil {
		t.Fatal(err)
	}
	last := list.Plugins[len(list.Plugins)-1]
	if len(list.Plugins) != len(builtinNames())+4 || string(last.Settings["max"]) != "500" || !slices.Equal(last.Inputs, []string{"amount"}) {
		t.Errorf("got %s", out)
	}
}

func TestPluginNewRefusesTheNameOfABuiltin(t *testing.T) {
	t.Parallel()
	expect(t, t.TempDir(), false, []string{"plugin", "new", "kestrel"}, "is a built-in plugin")
}

func TestPythonSDK(t *testing.T) {
	t.Parallel()
	setting(t, "FRAUDD_PYTHON")
	command := []string{"env", "PYTHONPATH=" + must(filepath.Abs("../../plugins/sdk/python")), "python3", must(filepath.Abs("testdata/roles.py"))}
	dir := t.TempDir()
	verify := func(role string) []string {
		return slices.Concat([]string{"plugin", "verify", "--"}, command, []string{role})
	}
	expect(t, dir, true, verify("Shop"), "ok    explains a batch", "0 warned")
	expect(t, dir, true, verify("Highest"), "the abilities: score, chain", "0 warned")
	expect(t, dir, true, verify("Far"), "ok    learns with no labels", "0 warned")
	expect(t, dir, false, verify("Raises"), "LookupError: 'amount' is not among the inputs", `roles.py", line`)
	expect(t, dir, false, verify("Quits"), "SystemExit: enough")

	write(t, dir, "fraudd.hcl", fmt.Sprintf("plugin \"shop\" { command = %s }\nscorer \"shop\" {}", must(json.Marshal(append(command, "Shop")))))
	write(t, dir, "shops.csv", "shop,n\ncafé,1\n,2\n")
	out := expect(t, dir, true, []string{"score", "shops.csv", "-c", "fraudd.hcl"}, "0.75,fraudulent", "0.125,legitimate",
		"before the import", "after the import", "from a C library", "[INFO]  fraudd.shop: while serving", "[WARN]  fraudd.shop: 1 shop is listed")
	if strings.Contains(out, "too fine") {
		t.Errorf("a debug entry was kept:\n%s", out)
	}
}

func TestTheScikitLearnExample(t *testing.T) {
	t.Parallel()
	setting(t, "FRAUDD_PYTHON")
	dir, config := t.TempDir(), must(filepath.Abs("../../plugins/examples/logistic/fraudd.hcl"))
	write(t, dir, "cards.csv", cards(1500, 1))
	fraudd(t, dir, "train", "cards.csv", "-c", config, "--out", "m")
	write(t, dir, "new.csv", "risk,amount,channel\n5,400,web\n-1,,shop\n")
	rows := records(fraudd(t, dir, "score", "new.csv", "-c", "m/fraudd.hcl"))
	if rows[1][1] != "fraudulent" || rows[2][1] != "legitimate" {
		t.Errorf("got %v", rows)
	}
}
