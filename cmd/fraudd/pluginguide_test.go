package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const pluginGuide = "docs/plugins.md"

func inEachLanguage(t *testing.T, test func(t *testing.T, language string)) {
	t.Run("Go", func(t *testing.T) { test(t, "Go") })
	t.Run("Python", func(t *testing.T) {
		setting(t, "FRAUDD_PYTHON")
		test(t, "Python")
	})
}

func TestTheGuideLeadsFromAnEmptyFolderToAChain(t *testing.T) {
	t.Parallel()
	inEachLanguage(t, func(t *testing.T, language string) {
		dir := t.TempDir()
		out := follow(t, dir, section(t, pluginGuide, "In "+language)+section(t, pluginGuide, "Into a chain"))
		if !strings.Contains(out, "passed, 0 warned, 0 failed") {
			t.Errorf("verify had something to say:\n%s", out)
		}
		read := func(name string) [][]string { return records(must(os.ReadFile(filepath.Join(dir, "house", name)))) }
		payments := len(read("payments.csv"))
		for name, want := range map[string][]string{"member.csv": {"ensemble", "kestrel"}, "prefilter.csv": {"ensemble", "house"}} {
			scores := read(name)
			var stages []string
			for _, row := range scores[1:] {
				stages = append(stages, row[slices.Index(scores[0], "stage")])
			}
			slices.Sort(stages)
			if stages = slices.Compact(stages); len(scores) != payments || !slices.Equal(stages, want) {
				t.Errorf("%s has %d of %d rows, settled by %q, want %q", name, len(scores), payments, stages, want)
			}
		}
		if !regexp.MustCompile(`(?m)^house +[1-9]\d* +- `).MatchString(out) {
			t.Errorf("no funnel has house as a member:\n%s", out)
		}
	})
}

func TestTheGuideShowsTheTemplatesAsTheyAre(t *testing.T) {
	t.Parallel()
	for language, file := range map[string]string{"Go": "main.go", "Python": "scorer.py"} {
		dir, flag := t.TempDir(), strings.ToLower(language)
		fraudd(t, dir, "plugin", "new", "house", "--language", flag)
		shown := fenced(section(t, pluginGuide, "In "+language), flag)[0]
		if code := string(must(os.ReadFile(filepath.Join(dir, "house", file)))); !strings.HasSuffix(code, shown) {
			t.Errorf("the guide shows:\n%s\nbut %s is:\n%s", shown, file, code)
		}
	}
}

// The guide covers the other two.
func TestANewPluginsReadmeWorks(t *testing.T) {
	t.Parallel()
	kinds := map[string][]string{"Go": {"trainer", "augmenter"}, "Python": {"scorer", "augmenter"}}
	inEachLanguage(t, func(t *testing.T, language string) {
		for _, kind := range kinds[language] {
			dir := t.TempDir()
			fraudd(t, dir, "plugin", "new", "3-D", "--language", strings.ToLower(language), "--kind", kind)
			dir = filepath.Join(dir, "3-D")
			if out := follow(t, dir, string(must(os.ReadFile(filepath.Join(dir, "README.md"))))); !strings.Contains(out, "PR-AUC") {
				t.Errorf("the %s was not measured:\n%s", kind, out)
			}
		}
	})
}
