package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/core/fraud"
)

func gridBase(t *testing.T, set ...string) *config.Config {
	t.Helper()
	return load(t, config.Sources{Builtins: []string{"net"}, DefaultScorers: []string{"net"}, Set: set})
}

func gridPoints(t *testing.T, c *config.Config, flags []string, own fraud.Grid) []config.Point {
	t.Helper()
	grid, err := c.Grid("net", flags, own)
	if err != nil {
		t.Fatal(err)
	}
	points, err := grid.Points()
	if err != nil {
		t.Fatal(err)
	}
	return points
}

func settingsOf(points []config.Point) (settings []string) {
	for _, p := range points {
		settings = append(settings, string(p.Scorer.Settings))
	}
	return settings
}

func TestAGridsValuesAreReadAsSetReadsThem(t *testing.T) {
	values := []string{"0.01", "1e-5", "123456789012345678901", "true", "null", "eu", `"007"`, `"a,\"]"`, "[]", "[64]", "[64, 16]", "[a,b]", "[[1,2],[3]]", "{a=1,b=[2,3]}"}
	want := []string{""}
	for _, value := range values {
		want = append(want, string(gridBase(t, "x="+value).Scorers[0].Settings))
	}
	equal(t, want, settingsOf(gridPoints(t, gridBase(t), []string{"x=" + strings.Join(values, ", ")}, nil)))
	equal(t, []string{"", `{"x":["linear"]}`}, settingsOf(gridPoints(t, gridBase(t), []string{"net.x=[linear],"}, nil)))
}

func TestPointsAreEveryCombinationOverThePresentSettings(t *testing.T) {
	c := gridBase(t, "a=0", "in.kept=1")
	equal(t, []string{
		`{"a":0,"in":{"kept":1}}`,
		`{"a":1,"in":{"b":"x","kept":1}}`, `{"a":1,"in":{"b":"y","kept":1}}`,
		`{"a":2,"in":{"b":"x","kept":1}}`, `{"a":2,"in":{"b":"y","kept":1}}`,
	}, settingsOf(gridPoints(t, c, []string{"a=1,2", "in.b=x,y"}, fraud.Grid{"unused": {"1"}})))
	equal(t, `{"a":0,"in":{"kept":1}}`, string(c.Scorers[0].Settings))
}

func TestSetTakesASettingOutOfThePluginsOwnGrid(t *testing.T) {
	own := fraud.Grid{"fixed": {"1", "2"}, "hidden": {"[64, 32]", `"${a}"`}}
	equal(t, []string{`{"fixed":3}`, `{"fixed":3,"hidden":[64,32]}`, `{"fixed":3,"hidden":"${a}"}`}, settingsOf(gridPoints(t, gridBase(t, "fixed=3"), nil, own)))
}

func TestAnObjectionIsPlacedAtTheFlagThatGaveTheValue(t *testing.T) {
	point := gridPoints(t, gridBase(t, "hidden=1,2", "epochs=1"), []string{"hidden=[3,0]"}, nil)[1]
	problems := point.ScorerProblems("net", fraud.SettingErrors{{Path: "hidden.1", Message: "no"}, {Path: "epochs", Message: "no"}})
	equal(t, "--grid hidden=[3,0]: scorer \"net\": no\n--set epochs=1: scorer \"net\": no", problems.Error())
}

func TestSettingsInEffectDoNotRelyOnThePluginReportingThem(t *testing.T) {
	points := gridPoints(t, gridBase(t), []string{"hidden=64", "in.rate=0.5"}, nil)
	for _, test := range []struct {
		point          int
		reported, want string
	}{
		{1, `{"z": 1, "hidden": [64]}`, `{"hidden":[64],"in":{"rate":0.5},"z":1} [[64] 0.5]`},
		{1, `{}`, `{"hidden":64,"in":{"rate":0.5}} [64 0.5]`},
		{0, `{"hidden": [8]}`, `{"hidden":[8]} [[8] default]`},
	} {
		all, values, err := points[test.point].InEffect([]byte(test.reported))
		equal(t, test.want+" <nil>", fmt.Sprintf("%s %v %v", all, values, err))
	}
}

func TestGridMistakes(t *testing.T) {
	var huge []string
	for i := range 100 {
		huge = append(huge, fmt.Sprintf("s%d=1,2", i))
	}
	for _, test := range []struct {
		flags []string
		own   fraud.Grid
		want  string
	}{
		{flags: []string{"rate"}, want: "--grid rate: write KEY=VALUE,VALUE"},
		{flags: []string{"rate=,"}, want: "--grid rate=,: write KEY=VALUE,VALUE"},
		{flags: []string{"a=[1,2"}, want: "--grid a=[1,2: its brackets or quotes do not pair up"},
		{flags: []string{"a=1],[2"}, want: "do not pair up"},
		{flags: []string{`a="x\`}, want: "do not pair up"},
		{flags: []string{"a=64,16", "net.a=32,8"}, want: `--grid net.a=32,8: "a" already has a --grid`},
		{flags: huge, want: "the grid has 1.26765e+30 points, and the most is 1000"},
		{want: "has no grid of its own; say what to try with --grid"},
		{own: fraud.Grid{"fixed": {"1"}}, want: "--set fixes every setting"},
		{own: fraud.Grid{"a": {"word"}}, want: `has [word] for "a", which is not`},
		{own: fraud.Grid{"a": nil}, want: `has [] for "a", which is not`},
	} {
		if _, err := gridBase(t, "fixed=1").Grid("net", test.flags, test.own); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %s", err, test.want)
		}
	}
}
