package main

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/adapters/config"
)

const repository = "../.."

func page(name string) string { return string(must(os.ReadFile(filepath.Join(repository, name)))) }

// pages yields the name and text of each page of the manual.
func pages(yield func(name, text string) bool) {
	for _, path := range slices.Concat(must(filepath.Glob(repository+"/*.md")), must(filepath.Glob(repository+"/docs/*.md"))) {
		if name := must(filepath.Rel(repository, path)); !yield(name, page(name)) {
			return
		}
	}
}

// found returns the first group of each match.
func found(pattern, text string) (groups []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

var codeBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// fenced returns the page's code blocks in one language.
func fenced(page, language string) (blocks []string) {
	for _, match := range codeBlock.FindAllStringSubmatch(page, -1) {
		if match[1] == language {
			blocks = append(blocks, match[2])
		}
	}
	return blocks
}

func prose(page string) string { return codeBlock.ReplaceAllString(page, "") }

func section(t *testing.T, name, heading string) string {
	t.Helper()
	_, rest, found := strings.Cut(page(name), "\n## "+heading+"\n")
	if !found {
		t.Fatalf("%s has no section %q", name, heading)
	}
	section, _, _ := strings.Cut(rest, "\n## ")
	return section
}

// follow runs a page's shell commands in dir. It leaves out pip, which needs the
// network, and keeps the go command to the modules that it already has.
func follow(t *testing.T, dir, page string) string {
	t.Helper()
	script := regexp.MustCompile(`(?m)^.*pip install.*\n`).ReplaceAllString(strings.Join(fenced(page, "sh"), ""), "")
	return string(runIn(t, dir, "env", "GOPROXY=off", "GOFLAGS="+os.Getenv("GOFLAGS")+" -mod=readonly", "GOWORK=off", "sh", "-exc", script))
}

// followServing is follow for a page that starts $daemon, which gets free ports and does not outlive it.
func followServing(t *testing.T, dir, page string) string {
	t.Helper()
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("the page needs curl")
	}
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	address := listener.Addr().String()
	listener.Close()
	setUp := "```sh\nexport XDG_STATE_HOME=$PWD no_proxy=127.0.0.1 FRAUDD_GRPC=127.0.0.1:0 FRAUDD_HTTP=" + address +
		"\ntrap 'kill $daemon || true; wait' EXIT\n```\n"
	return follow(t, dir, setUp+strings.ReplaceAll(page, "127.0.0.1:8410", address))
}

func TestTheReadmesStepsWork(t *testing.T) {
	t.Parallel()
	// The daemon has no terminal of its own here, and the simulations are smaller.
	for heading, wants := range map[string][]string{
		"First steps":      {`^{"id":"p1",.*"score":.*"decision":`, `^{"score":.*"decision":"legitimate"`, `Sent [1-9]\d* payments`},
		"On your own data": {`^ensemble +[1-9]`},
	} {
		steps := strings.NewReplacer("simulate --to", "simulate --accounts 50 --days 5 --for 1ms --to", "simulate >", "simulate --accounts 100 --days 60 >",
			"train payments.csv", "train payments.csv --set kestrel.epochs=5 --set gullnet.epochs=5 --set rulelearner.epochs=5 --set trees.trees=10",
		).Replace(section(t, "README.md", heading))
		steps = regexp.MustCompile(`(?m)^fraudd serve.*`).ReplaceAllString(steps,
			"$0 & daemon=$$!\ncurl -fs -o /dev/null --retry 60 --retry-delay 1 --retry-connrefused 127.0.0.1:8410/readyz")
		out := followServing(t, t.TempDir(), steps)
		for _, want := range wants {
			mustMatch(t, out, "(?m)"+want)
		}
	}
}

func TestTheManualsConfigsLoad(t *testing.T) {
	t.Parallel()
	dir, loaded := t.TempDir(), 0
	for name, text := range pages {
		for _, block := range fenced(text, "hcl") {
			write(t, dir, configName, block)
			if _, err := config.Load(withBuiltins(config.Sources{File: filepath.Join(dir, configName)})); err != nil {
				t.Errorf("%s:\n%s\n%v", name, block, err)
			}
			loaded++
		}
	}
	if loaded == 0 {
		t.Error("no page has a config")
	}
}

func TestTheManualsCommandsParse(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	runIn(t, ".", "go", "build", "-o", dir, "../fraudbench")
	checked := map[string]int{}
	for name, text := range pages {
		check := func(script string, whole bool) {
			for _, words := range commandsIn(script) {
				var err error
				var said []byte
				if checked[words[0]]++; words[0] == "fraudd" {
					_, err = parse(words[1:], whole)
				} else { // which fails on a wrong command or flag before it helps
					said, err = exec.CommandContext(t.Context(), filepath.Join(dir, words[0]), append(words[1:], "--help")...).CombinedOutput()
				}
				if err != nil {
					t.Errorf("%s: %q: %v %s", name, words, err, said)
				}
			}
		}
		for _, script := range slices.Concat(fenced(text, "sh"), fenced(text, "")) {
			check(script, true)
		}
		// In a sentence, a command may lack its arguments, and have optional flags in brackets.
		for _, code := range found("`([^`]+)`", prose(text)) {
			check(strings.NewReplacer("\n", " ", " [-", " -", "]", "").Replace(code), false)
		}
	}
	if checked["fraudd"] == 0 || checked["fraudbench"] == 0 {
		t.Errorf("checked only %v", checked)
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	reached := map[string]bool{"README.md": true, "CHANGELOG.md": true}
	for name, text := range pages {
		for _, link := range found(`\]\(([^):]+)\)`, prose(text)) {
			file, anchor, _ := strings.Cut(link, "#")
			target := filepath.Join(filepath.Dir(name), file)
			if file == "" {
				target = name
			}
			if _, err := os.Stat(filepath.Join(repository, target)); err != nil {
				t.Errorf("%s links to %s, which is not there", name, link)
			} else if anchor != "" && !slices.Contains(anchors(page(target)), anchor) {
				t.Errorf("%s links to %s, which is no heading", name, link)
			}
			reached[target] = reached[target] || name == "README.md"
		}
	}
	for name := range pages {
		if !reached[name] {
			t.Errorf("the README does not lead to %s", name)
		}
	}
}

// anchors spells a page's headings as GitHub does.
func anchors(page string) []string {
	headings := found(`(?m)^#+ (.*)`, prose(page))
	for i, heading := range headings {
		headings[i] = strings.ReplaceAll(regexp.MustCompile(`[^\pL\pN _-]`).ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	}
	return headings
}
