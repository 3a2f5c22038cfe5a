package config_test

import (
	"strings"
	"testing"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/core/fuzztest"
)

func withSetting(value string) string {
	return "scorer \"kestrel\" {\nconfig {\nx = " + value + "\n}\n}\n"
}

func TestWhatIsTooMuchToParseIsRefused(t *testing.T) {
	const many = 20_000
	for name, c := range map[string]struct{ text, want string }{
		"lists":        {withSetting(strings.Repeat("[", many)), "3,515: brackets are nested more than 512 deep"},
		"odd brackets": {withSetting(strings.Repeat("[)", many)), "3,1025: brackets are nested"},
		"signs":        {withSetting(strings.Repeat("-", many)), "3,517: only plain values"},
		"conditions":   {withSetting(strings.Repeat("a?", many)), "3,1030: only plain values"},
		"splats":       {withSetting("a" + strings.Repeat("[*]", many)), "3,1543: only plain values"},
		"templates":    {withSetting(strings.Repeat(`"${`, many)), "3,1542: only plain values"},
		"lines":        {withSetting("<<E\n" + strings.Repeat("a\n", many) + "E"), "10004,1: the text has more than 10000 lines"},
		"blocks":       {strings.Repeat("a{}\n", many), "10001,2: the file has more than 10000 blocks"},
		"long name":    {withSetting("{" + strings.Repeat("k", many) + " = [" + strings.Repeat("1,", many) + "]}"), `3,20009: scorer "kestrel": with those around it`},
		"number":       {withSetting(`"a${1e999999999}"`), `3,5: scorer "kestrel": nothing is substituted`},
		"computed key": {withSetting(`{ ("a${1e999999999}") = 1 }`), `3,7: scorer "kestrel": only plain values`},
	} {
		t.Run(name, func(t *testing.T) {
			fuzztest.Budget(t, 100<<20)
			mistakes(t, write(t, c.text), "fraudd.hcl:"+c.want)
		})
	}
}

func TestManyNegativeNumbersAreNoOperators(t *testing.T) {
	load(t, write(t, withSetting("["+strings.Repeat("[-1],", 1000)+"]")))
}

func TestALongLabelIsNotRepeatedInFull(t *testing.T) {
	_, err := config.Load(write(t, `scorer "`+strings.Repeat("k", 10_000)+"\" {\na = 1\nb = 2\nc = 3\n}"))
	if err == nil || len(err.Error()) > 12_000 {
		t.Errorf("got %.200v", err)
	}
}

func TestASetThatIsTooMuchToParseIsText(t *testing.T) {
	src, value := write(t, oneScorer), strings.Repeat("[", 1000)+strings.Repeat("]", 1000)
	src.Set = []string{"x=" + value}
	equal(t, `{"x":"`+value+`"}`, string(load(t, src).Scorers[0].Settings))
}

func TestASetCannotGiveANameThatAFileCouldNot(t *testing.T) {
	src := write(t, oneScorer)
	src.Set = []string{strings.Repeat("k.", 200) + "k=1"}
	load(t, save(t, load(t, src), "."))
	src.Set = []string{strings.Repeat("k", 600) + "=1"}
	mistakes(t, src, "--set "+src.Set[0]+": with those around it")
}
