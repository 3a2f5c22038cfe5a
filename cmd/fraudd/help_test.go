package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

var (
	// shellToken is a comment, a redirection, an operator or a word.
	shellToken = regexp.MustCompile(`#.*|\d?>>? *&?\S+|[|&;()\n]|(?:'[^']*'|"[^"]*"|[^\s'"|&;()])+`)
	// ourProgram finds fraudd or fraudbench at the start of a command, behind any variables and launcher.
	ourProgram = regexp.MustCompile(`^(?:\w+=\S*\t)*(?:sudo\t-u\t\S+\t|docker\trun\t.*\t|go\trun\t\./cmd/)?(fraud(?:d|bench)(?:\t.*)?)$`)
)

// commandsIn returns the words of each call of fraudd or fraudbench in a shell script.
func commandsIn(script string) (commands [][]string) {
	var words []string
	for _, token := range shellToken.FindAllString(strings.ReplaceAll(script, "\\\n", " ")+"\n", -1) {
		switch {
		case len(token) == 1 && strings.ContainsAny(token, "|&;()\n"):
			if match := ourProgram.FindStringSubmatch(strings.Join(words, "\t")); match != nil {
				commands = append(commands, strings.Split(match[1], "\t"))
			}
			words = nil
		case !strings.HasPrefix(token, "#") && !strings.HasPrefix(strings.TrimLeft(token, "12"), ">"):
			words = append(words, strings.Trim(token, `'"`))
		}
	}
	return commands
}

// parse checks a command line without running it. One that is not whole may lack its arguments.
func parse(args []string, whole bool) (*cobra.Command, error) {
	cmd, rest, err := newRoot().Find(args)
	if err != nil {
		return cmd, err
	}
	cmd.InitDefaultHelpFlag()
	if err := cmd.ParseFlags(rest); err != nil || !whole && cmd.Flags().NArg() == 0 {
		return cmd, err
	}
	return cmd, cmd.ValidateArgs(cmd.Flags().Args())
}

func TestTheChecksOfCommandsFindWhatIsWrong(t *testing.T) {
	const script = "A=1 fraudd serve --htp x & # fraudd\nsudo -u fraudd fraudd plugin nw|fraudd 'trian' 2>&1 >> x\ndocker run --name fraudd fraudd train \\\n a b\ncd fraudd"
	commands := commandsIn(script)
	if got, want := fmt.Sprint(commands), "[[fraudd serve --htp x] [fraudd plugin nw] [fraudd trian] [fraudd train a b]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, words := range commands {
		if _, err := parse(words[1:], false); err == nil {
			t.Errorf("%q passed", words)
		}
	}
}

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	for commands := []*cobra.Command{newRoot()}; len(commands) > 0; commands = slices.Concat(commands[1:], commands[0].Commands()) {
		path, shown := commands[0].CommandPath(), false
		for _, words := range commandsIn(commands[0].Example) {
			cmd, err := parse(words[1:], true)
			if shown = shown || strings.HasPrefix(cmd.CommandPath(), path); err != nil {
				t.Errorf("%s --help: %q: %v", path, words, err)
			}
		}
		if !shown {
			t.Errorf("%s --help has no example of it", path)
		}
	}
}

func TestCompletionOffersWhatFits(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, configName, `scorer "mine" { plugin = "trees" }`)
	// The last word tells the shell what else to do.
	const files, noFiles, noFilesOrSpace, byEnding, folders = ":0", ":4", ":6", ":8", ":16"
	for typed, want := range map[string]string{
		"sc":                              "score " + noFiles,
		"serve ":                          noFiles,
		"serve --http ":                   noFiles,
		"serve -c ":                       "hcl " + byEnding,
		"serve --state-dir ":              folders,
		"train ":                          "csv tsv txt json jsonl ndjson parquet gz " + byEnding,
		"train a.csv ":                    noFiles,
		"train a.csv --augment ":          "gan random smote " + noFiles,
		"score --mode ":                   "standard conservative strict " + noFiles,
		"score -c fraudd.hcl --scorer ":   "mine " + noFiles,
		"rules --format ":                 "hcl json sql text " + noFiles,
		"restore ":                        files,
		"key new ":                        noFiles,
		"key new a --roles read,label,de": "read,label,decide read,label,admin " + noFilesOrSpace,
		"plugin new a --language ":        "go python " + noFiles,
		"plugin verify -- python3 ":       files,
	} {
		offered := fraudd(t, dir, append([]string{cobra.ShellCompNoDescRequestCmd}, strings.Split(typed, " ")...)...)
		if got := strings.Join(strings.Fields(string(offered)), " "); got != want {
			t.Errorf("%q gets %q, want %q", typed, got, want)
		}
	}
}
