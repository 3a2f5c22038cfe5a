// Package scaffold writes the folder of a new plugin, with its own copy of the SDK.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/fraudd/fraudd/core/name"
)

// Plugin is what to write.
type Plugin struct {
	// Name is that of the plugin and of its folder.
	Name string
	// Language is "go" or "python".
	Language string
	// Kind is "scorer", "trainer" or "augmenter".
	Kind string
}

// placeholder is what the templates call themselves.
const placeholder = "my-plugin"

//go:embed files/*.tmpl
var templates embed.FS

// folder holds files by their paths.
type folder map[string][]byte

// Write makes the plugin's folder in parent, from the module's sources. It refuses to
// use one that is already there.
func (p Plugin) Write(parent string, sources fs.FS) error {
	if !name.Valid(p.Name) {
		return fmt.Errorf(`%q cannot be a plugin's name; use up to 64 ASCII letters, digits, "_" and "-", starting with a letter or digit`, p.Name)
	}
	if !slices.Contains([]string{"scorer", "trainer", "augmenter"}, p.Kind) {
		return fmt.Errorf("unknown kind %q; use scorer, trainer or augmenter", p.Kind)
	}
	files := folder{}
	var err error
	switch p.Language {
	case "go":
		err = p.addGo(files, sources)
	case "python":
		err = p.addPython(files, sources)
	default:
		err = fmt.Errorf("unknown language %q; use go or python", p.Language)
	}
	if err == nil {
		err = p.render(files, "README.md", "fraudd.hcl", ".gitignore")
	}
	if err != nil {
		return err
	}
	return files.save(filepath.Join(parent, p.Name))
}

// Steps are the commands that build, test and verify the plugin, inside its folder.
func (p Plugin) Steps() []string {
	const verify = "fraudd plugin verify -c fraudd.hcl"
	if p.Language == "go" {
		return []string{"go build -o bin/" + p.Name, "go test", verify}
	}
	return []string{"python3 -m venv .venv && . .venv/bin/activate && pip install -r requirements.txt", "python3 -m unittest", verify}
}

func (p Plugin) addPython(files folder, sources fs.FS) error {
	return errors.Join(
		p.addCode(files, sources, "python", p.Kind+".py", "test_"+p.Kind+".py"),
		p.render(files, "requirements.txt"),
		files.copy("fraudd_sdk", sources, "plugins/sdk/python/fraudd_sdk"),
		files.copy("fraudd_sdk/LICENSE", sources, "LICENSE"),
	)
}

// addCode adds the named files from a folder of the templates.
func (p Plugin) addCode(files folder, sources fs.FS, dir string, names ...string) error {
	for _, name := range names {
		code, err := fs.ReadFile(sources, path.Join("plugins/examples/templates", dir, name))
		if err != nil {
			return err
		}
		files[name] = bytes.ReplaceAll(code, []byte(placeholder), []byte(p.Name))
	}
	return nil
}

func (p Plugin) render(files folder, names ...string) error {
	for _, name := range names {
		var text bytes.Buffer
		t, err := template.ParseFS(templates, "files/"+strings.TrimPrefix(name, ".")+".tmpl")
		if err == nil {
			err = t.Execute(&text, p)
		}
		if err != nil {
			return err
		}
		files[name] = text.Bytes()
	}
	return nil
}

// copy adds a file of the sources, or all but the tests below a folder, under another path.
func (f folder) copy(to string, sources fs.FS, from string) error {
	return fs.WalkDir(sources, from, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(name, "_test.go") {
			f[to+strings.TrimPrefix(name, from)], err = fs.ReadFile(sources, name)
		}
		return err
	})
}

// save writes all the files, or none.
func (f folder) save(dir string) error {
	if err := os.Mkdir(dir, 0o777); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists; choose another name, or move it away", dir)
	} else if err != nil {
		return err
	}
	for name, data := range f {
		file := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(file), 0o777)
		if err == nil {
			err = os.WriteFile(file, data, 0o666)
		}
		if err != nil {
			return errors.Join(err, os.RemoveAll(dir))
		}
	}
	return nil
}
