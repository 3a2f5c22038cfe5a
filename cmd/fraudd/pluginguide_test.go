package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// fenced returns the page's code blocks in one language.
func fenced(page, language string) []string {
	var blocks []string
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// follow runs a page's shell commands in dir. It leaves out pip, which needs the
// network, and keeps the go command to the modules that it already has.
func follow(t *testing.T, dir, page string) string {
	t.Helper()
	script := regexp.MustCompile(`(?m)^.*pip install.*\n`).ReplaceAllString(strings.Join(fenced(page, "sh"), ""), "")
	return string(runIn(t, dir, "env", "GOPROXY=off", "GOFLAGS=-mod=readonly", "GOWORK=off", "sh", "-exc", script))
}

func guideSection(t *testing.T, heading string) string {
	t.Helper()
	_, rest, found := strings.Cut(string(must(os.ReadFile("../../docs/plugins.md"))), "\n## "+heading+"\n")
	if !found {
		t.Fatalf("the guide has no section %q", heading)
	}
	section, _, _ := strings.Cut(rest, "\n## ")
	return section
}

func inEachLanguage(t *testing.T, test func(t *testing.T, language string)) {
	t.Run("Go", func(t *testing.T) { test(t, "Go") })
	t.Run("Python", func(t *testing.T) {
		withPython(t)
		test(t, "Python")
	})
}

func TestTheGuideLeadsFromAnEmptyFolderToAChain(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, language string) {
		dir := t.TempDir()
		out := follow(t, dir, guideSection(t, "In "+language)+guideSection(t, "Into a chain"))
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
	for language, file := range map[string]string{"Go": "main.go", "Python": "scorer.py"} {
		dir, flag := t.TempDir(), strings.ToLower(language)
		fraudd(t, dir, "plugin", "new", "house", "--language", flag)
		shown := fenced(guideSection(t, "In "+language), flag)[0]
		if code := string(must(os.ReadFile(filepath.Join(dir, "house", file)))); !strings.HasSuffix(code, shown) {
			t.Errorf("the guide shows:\n%s\nbut %s is:\n%s", shown, file, code)
		}
	}
}

// The guide covers the other two.
func TestANewPluginsReadmeWorks(t *testing.T) {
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
