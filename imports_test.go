package fraudd

import (
	"cmp"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/fraudd/fraudd/"

// under reports whether path is one of the roots or lies below one.
func under(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}

// component returns the first two elements of a path, as in "adapters/config".
func component(path string) string {
	parts := strings.SplitN(path, "/", 3)
	return strings.Join(parts[:min(len(parts), 2)], "/")
}

// mayImport is the rule, for a package of this module and any other.
func mayImport(from, to string) bool {
	to, ours := strings.CutPrefix(to, module)
	if !ours {
		return mayImportLibrary(from, to)
	}
	useCases := []string{"core/scoring", "core/training", "core/deciding", "core/inference"}
	values := under(to, "core") && !under(to, useCases...)
	switch {
	case under(from, "cmd") || component(from) == component(to):
		return true
	case under(from, "ports"):
		return values || under(to, "ports")
	case under(from, "core"):
		return under(to, "core", "ports") && (values || under(from, useCases...))
	case under(from, "adapters"):
		return under(to, "core", "ports", "adapters/internal", "plugins/sdk/wire")
	case under(from, "plugins/sdk"):
		return values || under(to, "ports")
	case under(from, "plugins/internal"):
		return values
	case under(from, "plugins"):
		return values || to == "plugins/sdk" || under(to, "plugins/internal")
	}
	return false
}

// mayImportLibrary keeps I/O out of the core, and the daemon's libraries out of it
// and of the SDK.
func mayImportLibrary(from, to string) bool {
	standard := !strings.Contains(strings.Split(to, "/")[0], ".")
	const names = "github.com/agext/levenshtein"
	switch {
	case under(from, "core", "ports"):
		return standard && !under(to, "os", "net", "syscall", "io/fs", "log") || under(to, names, "github.com/cespare/xxhash", "github.com/expr-lang/expr",
			"golang.org/x/sync", "golang.org/x/text/unicode", "gonum.org/v1/gonum")
	case under(from, "plugins/sdk"):
		return standard || under(to, "github.com/hashicorp/go-plugin", "github.com/hashicorp/go-hclog",
			"google.golang.org/grpc", "google.golang.org/protobuf", "golang.org/x/sys", "golang.org/x/sync")
	}
	return true
}

func TestImportsPointInward(t *testing.T) {
	checked := 0
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == ".git" && entry.IsDir() {
			return cmp.Or(err, fs.SkipDir)
		}
		if filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			checked++
			if to := strings.Trim(spec.Path.Value, `"`); !mayImport(filepath.Dir(path), to) {
				t.Errorf("%s must not import %s; see docs/architecture.md", path, to)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Errorf("checked %d imports: %v", checked, err)
	}
}

func TestTheRuleForbidsWhatItShould(t *testing.T) {
	for _, edge := range [][2]string{
		{"core/scoring", module + "adapters/config"},
		{"core/training", module + "plugins/sdk"},
		{"core/metric", module + "core/scoring"},
		{"core/feature", "os"},
		{"core/scoring", "google.golang.org/grpc"},
		{"ports", module + "adapters/pluginhost"},
		{"adapters/httpapi", module + "adapters/config"},
		{"adapters/internal/codec", module + "adapters/pebblestore"},
		{"adapters/pluginhost", module + "plugins/sdk"},
		{"adapters/pluginhost", module + "plugins/kestrel"},
		{"plugins/kestrel", module + "plugins/gullnet"},
		{"plugins/kestrel", module + "core/training"},
		{"plugins/kestrel", module + "adapters/dataset"},
		{"plugins/sdk", "github.com/knadh/koanf/v2"},
		{"plugins/sdk", module + "plugins/internal/nn"},
	} {
		if mayImport(edge[0], edge[1]) {
			t.Errorf("%s may import %s", edge[0], edge[1])
		}
	}
}
