package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// sdkDir stands in for fraudd's module, which no proxy serves.
const sdkDir = "fraudd-sdk"

// sdkModules are those that the SDK and sdktest are built from.
var sdkModules = []string{
	"github.com/agext/levenshtein",
	"github.com/fatih/color",
	"github.com/golang/protobuf",
	"github.com/hashicorp/go-hclog",
	"github.com/hashicorp/go-plugin",
	"github.com/hashicorp/yamux",
	"github.com/mattn/go-colorable",
	"github.com/mattn/go-isatty",
	"github.com/oklog/run",
	"golang.org/x/net",
	"golang.org/x/sys",
	"golang.org/x/text",
	"google.golang.org/genproto/googleapis/rpc",
	"google.golang.org/grpc",
	"google.golang.org/protobuf",
}

func (p Plugin) addGo(files folder, sources fs.FS) error {
	err := errors.Join(p.addCode(files, sources, path.Join("go", p.Kind), "main.go", "main_test.go"), p.addModules(files, sources))
	for _, part := range []string{"LICENSE", "core", "ports", "plugins/sdk"} {
		err = errors.Join(err, files.copy(path.Join(sdkDir, part), sources, part))
	}
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return strings.HasPrefix(name, sdkDir+"/plugins/sdk/python/") })
	return err
}

// addModules adds the go.mod of the plugin and of the SDK, and a go.sum. They are
// fraudd's own, less what only the daemon needs, so building fraudd downloads all that they name.
func (p Plugin) addModules(files folder, sources fs.FS) error {
	mod, modErr := fs.ReadFile(sources, "go.mod")
	sums, sumErr := fs.ReadFile(sources, "go.sum")
	if err := errors.Join(modErr, sumErr); err != nil {
		return err
	}
	fraudd, err := modfile.Parse("go.mod", mod, nil)
	if err != nil {
		return err
	}
	var required strings.Builder
	daemonOnly := map[string]bool{}
	slices.SortFunc(fraudd.Require, func(a, b *modfile.Require) int { return strings.Compare(a.Mod.Path, b.Mod.Path) })
	for _, r := range fraudd.Require {
		if slices.Contains(sdkModules, r.Mod.Path) {
			fmt.Fprintf(&required, "\t%s %s // indirect\n", r.Mod.Path, r.Mod.Version)
		} else {
			daemonOnly[r.Mod.Path] = true
		}
	}
	module, version := fraudd.Module.Mod.Path, fraudd.Go.Version
	files[sdkDir+"/go.mod"] = fmt.Appendf(nil, "module %s\n\ngo %s\n\nrequire (\n%s)\n", module, version, &required)
	files["go.mod"] = fmt.Appendf(nil, "module plugin-%s\n\ngo %s\n\nrequire %s v0.0.0\n\nrequire (\n%s)\n\nreplace %[3]s => ./%[5]s\n",
		p.Name, version, module, &required, sdkDir)
	for line := range strings.Lines(string(sums)) {
		if module, _, _ := strings.Cut(line, " "); !daemonOnly[module] {
			files["go.sum"] = append(files["go.sum"], line...)
		}
	}
	return nil
}
