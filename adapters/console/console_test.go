package console

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestThePageNamesEachFile(t *testing.T) {
	page, files := Load()
	var named []string
	for _, match := range regexp.MustCompile(`"console/files/(.*?)"`).FindAllSubmatch(page, -1) {
		named = append(named, string(match[1]))
	}
	slices.Sort(named)
	if all := slices.Sorted(maps.Keys(files)); !slices.Equal(slices.Compact(named), all) {
		t.Errorf("it names %q of %q", named, all)
	}
}

func TestTheScriptHasEachModuleOnceAndBeforeItsUse(t *testing.T) {
	script := join("main")
	if left := regexp.MustCompile(`(?m)^(import|export)\b.*`).Find(script); left != nil {
		t.Errorf("it cannot join %s", left)
	}
	modules, _ := fs.Glob(embedded, "files/*.js")
	for _, file := range modules {
		name := " " + strings.TrimSuffix(path.Base(file), ".js") + "_js"
		if declared := []byte(name + " = "); bytes.Count(script, declared) != 1 || bytes.Index(script, []byte(name)) != bytes.Index(script, declared) {
			t.Errorf("%s is not imported, or imports in a circle", file)
		}
	}
}
