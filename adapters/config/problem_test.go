package config_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/core/fraud"
)

// mistakes checks that loading gives exactly these problems, each by its start.
func mistakes(t *testing.T, src config.Sources, want ...string) *config.Config {
	t.Helper()
	c, err := config.Load(src)
	problems, _ := errors.AsType[config.Problems](err)
	if len(problems) != len(want) {
		t.Fatalf("want %d problems, got:\n%v", len(want), err)
	}
	for i, p := range problems {
		if !strings.HasPrefix(p.Error(), want[i]) {
			t.Errorf(" got %s\nwant %s", p, want[i])
		}
	}
	return c
}

func TestEveryMistakeInOneRun(t *testing.T) {
	t.Chdir("testdata")
	want, err := os.ReadFile("mistakes.txt")
	if err != nil {
		t.Fatal(err)
	}
	_, err = config.Load(config.Sources{File: "mistakes.hcl", Builtins: builtins})
	equal(t, string(want), fmt.Sprintln(err))
}

func TestMistakesOutsideTheFile(t *testing.T) {
	src := write(t, "scorer \"kestrel\" {}\nscorer \"trees\" {}\nlog { level = \"loud\" }")
	src.Environ = []string{"FRAUDD_LOG_LEVEL=info", "FRAUDD_LOG_LEVL=info", "FRAUDD_POLICY_ON_FAILURE=Legitimate"}
	src.Flags = []config.Flag{
		{Name: "--grpc", Key: "server.grpc", Value: "127.0.0.1:8410"},
		{Name: "--map", Key: "data.map", Value: "account"},
		{Name: "--map", Key: "data.map", Value: "time=A,time=B"},
		{Name: "--map", Key: "data.map", Value: "amount="},
		{Name: "--scorer", Key: "policy.scorer", Value: "tree"},
	}
	src.Set = []string{"depth", "depth=3", "tree.depth=3"}
	mistakes(t, src,
		`fraudd.hcl:3,7: log: level: unknown value "loud"`, // although a variable hides it
		`FRAUDD_LOG_LEVL: unknown variable; did you mean "FRAUDD_LOG_LEVEL"?`,
		`FRAUDD_POLICY_ON_FAILURE: a failure never passes as legitimate`,
		`--map: "account" has no "="`,
		`--map: "time" is given twice`,
		`--map: "amount" has no column`,
		`--set depth: write KEY=VALUE`,
		`--set depth=3: say whose setting it is`,
		`--set tree.depth=3: no scorer "tree" is in use; did you mean "trees"?`,
		`--grpc: HTTP and gRPC would both listen on 127.0.0.1:8410`,
		`--scorer: policy: unknown scorer "tree"; did you mean "trees"?`)
}

func TestChoosingAScorer(t *testing.T) {
	src := write(t, "scorer \"a\" { plugin = \"trees\" }\nscorer \"b\" { plugin = \"trees\" }")
	mistakes(t, src, `fraudd.hcl:2,1: there are several scorers`)
	src.Only = "trees"
	mistakes(t, src, `--plugin: several scorers use the plugin "trees"; name "a" or "b" instead`)
	src.Only = "kestral"
	mistakes(t, src, `--plugin: unknown plugin "kestral"; did you mean "kestrel"?`)
	src.Only, src.Set = "a", []string{"b.depth=3"}
	mistakes(t, src, `--set b.depth=3: no scorer "b" is in use`)

	mistakes(t, write(t, ""), `fraudd.hcl: there is no scorer`)
}

func TestAnUnreadableFileGivesNoConfig(t *testing.T) {
	src := write(t, "log { levl = 1 }\nscorer \"kestrel\" {\n  model = \"a\n}\n")
	if mistakes(t, src, `fraudd.hcl:1,7: log: unknown attribute`, `fraudd.hcl:3,13: invalid multi-line string`) != nil {
		t.Error("got a config despite a syntax error")
	}
	src.File = "absent.hcl"
	if mistakes(t, src, "absent.hcl: cannot read the configuration: no such file") != nil {
		t.Error("got a config without its file")
	}
	mistakes(t, write(t, strings.Repeat("\n", 1<<20+1)), "fraudd.hcl: cannot read the configuration: it is larger than 1 MiB")
}

func TestUnusableScorersAreLeftOut(t *testing.T) {
	c := mistakes(t, write(t, `plugin "acme" {
  command = ["acme"]
  sha265  = "`+digest+`"
}
scorer "acme" {}
scorer "lost" {}
scorer "trees" { model = [] }
scorer "kestrel" { timeout = "soon" }
policy { scorer = "kestrel" }
`), "fraudd.hcl:3,3:", `fraudd.hcl:6,1: scorer "lost": unknown plugin "lost"; declare it`, "fraudd.hcl:7,18:", "fraudd.hcl:8,20:")
	equal(t, []config.Plugin{}, c.Plugins)
	equal(t, []config.Scorer{{Name: "kestrel", Plugin: "kestrel"}}, c.Scorers)
}

func TestPluginFailuresArePlaced(t *testing.T) {
	src := write(t, `scorer "kestrel" {
  model = "k.safetensors"
  config {
    limt   = 5
    sizes  = [1, -2]
    hidden = [1, 2]
    decay { rate = 2 }
  }
}`)
	src.Set = []string{"hidden=8,0", "decay.steps=0"}
	c := load(t, src)
	var objections fraud.SettingErrors
	for _, path := range []string{"hidden.1", "decay.steps", "decay.rate", "sizes.1", "limt", "absent", ""} {
		objections = append(objections, fraud.SettingError{Path: path, Message: "<" + path + ">"})
	}
	equal(t, `fraudd.hcl:3,3: scorer "kestrel": <absent>
fraudd.hcl:3,3: scorer "kestrel": <>
fraudd.hcl:4,5: scorer "kestrel": <limt>
fraudd.hcl:5,18: scorer "kestrel": <sizes.1>
fraudd.hcl:7,13: scorer "kestrel": <decay.rate>
--set hidden=8,0: scorer "kestrel": <hidden.1>
--set decay.steps=0: scorer "kestrel": <decay.steps>`,
		c.ScorerProblems("kestrel", fmt.Errorf("starting: %w", objections)).Err().Error())

	broken := errors.New("broken")
	equal(t, `fraudd.hcl:1,1: scorer "kestrel": broken`, c.ScorerProblems("kestrel", broken).Error())
	equal(t, `fraudd.hcl:2,3: scorer "kestrel": broken`, c.ModelProblem("kestrel", broken).Error())

	c = load(t, config.Sources{Builtins: builtins, DefaultScorers: []string{"kestrel"}})
	equal(t, `scorer "kestrel": broken`, c.ModelProblem("kestrel", broken).Error())
}
