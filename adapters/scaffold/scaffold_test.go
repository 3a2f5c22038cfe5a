package scaffold_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fraudd/fraudd"
	"github.com/fraudd/fraudd/adapters/scaffold"
)

func write(t *testing.T, plugin scaffold.Plugin) (dir string) {
	t.Helper()
	parent := t.TempDir()
	if err := plugin.Write(parent, fraudd.Sources); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(parent, plugin.Name)
}

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOFLAGS="+os.Getenv("GOFLAGS")+" -mod=readonly", "GOWORK=off")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// If this fails, the SDK's imports have changed: see sdkModules, and the embedded Sources.
func TestTheGoModuleRequiresJustWhatItImports(t *testing.T) {
	dir := write(t, scaffold.Plugin{Name: "v2", Language: "go", Kind: "scorer"})
	used := goCommand(t, dir, "list", "-deps", "-test", "-f", "{{with .Module}}{{.Path}} {{.Version}}{{end}}")
	mod, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(mod)) {
		if required, ok := strings.CutSuffix(strings.TrimSpace(line), " // indirect"); ok && !strings.Contains(used, required) {
			t.Errorf("nothing imports %s", required)
		}
	}
	if !strings.Contains(used, "google.golang.org/grpc") {
		t.Errorf("it uses only:\n%s", used)
	}
}

func TestEveryFileHasThePluginsName(t *testing.T) {
	for _, language := range []string{"go", "python"} {
		for _, kind := range []string{"scorer", "trainer", "augmenter"} {
			dir := write(t, scaffold.Plugin{Name: "3-D_secure", Language: language, Kind: kind})
			code := map[string]string{"go": "main.go", "python": kind + ".py"}[language]
			for _, name := range []string{code, "fraudd.hcl", "README.md"} {
				text, err := os.ReadFile(filepath.Join(dir, name))
				if err != nil || !strings.Contains(string(text), "3-D_secure") || strings.Contains(string(text), "my-plugin") {
					t.Errorf("%s of a %s in %s: %v\n%s", name, kind, language, err, text)
				}
			}
		}
	}
}

func TestNothingIsWrittenForAMistake(t *testing.T) {
	parent := t.TempDir()
	plugins := []scaffold.Plugin{{Name: "house", Language: "rust", Kind: "scorer"}, {Name: "house", Language: "go", Kind: "../go/scorer"}}
	for _, name := range []string{"", ".", "..", "../up", "a/b", "-x", `a"b`, "a b", "a\n", "{{.}}", "$(x)", "é", strings.Repeat("a", 65)} {
		plugins = append(plugins, scaffold.Plugin{Name: name, Language: "go", Kind: "scorer"})
	}
	for _, plugin := range plugins {
		if err := plugin.Write(parent, fraudd.Sources); err == nil || !strings.Contains(err.Error(), "; use ") {
			t.Errorf("%q gave %v", plugin, err)
		}
	}
	if entries, err := os.ReadDir(parent); err != nil || len(entries) > 0 {
		t.Errorf("left %v, %v", entries, err)
	}
}

func TestNothingIsOverwritten(t *testing.T) {
	plugin := scaffold.Plugin{Name: "house", Language: "go", Kind: "scorer"}
	dir := write(t, plugin)
	code := filepath.Join(dir, "main.go")
	if err := os.WriteFile(code, []byte("my work"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := plugin.Write(filepath.Dir(dir), fraudd.Sources); err == nil || !strings.Contains(err.Error(), "already exists") {
		t.Errorf("got %v", err)
	}
	if text, _ := os.ReadFile(code); string(text) != "my work" {
		t.Errorf("main.go now holds %q", text)
	}
}
