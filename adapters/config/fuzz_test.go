package config_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fuzztest"
)

// A file, a --set and a list are refused, or else give a configuration that can be saved and
// loaded again.
func FuzzLoad(f *testing.F) {
	f.Add(everything, `house.tiers=[{a = -1e3}, "b"]`, "")
	f.Add(oneScorer+`list "bad" { file = "list" }
feature "n" {
  aggregate = "count"
  by        = ["account"]
  where     = "merchant in bad"
  window    = "1d"
}
feature "twice" { value = "2 * n" }
`, "hidden=64,16", "# shops\r\n\"a \"\"b\"\"\";; # c\n'=1\n")
	f.Fuzz(func(t *testing.T, text, set, list string) {
		fuzztest.Budget(t, 8<<20+20_000*(len(text)+len(set)+len(list)))
		src := write(t, text)
		if set != "" {
			src.Set = []string{set}
		}
		c, err := config.Load(src)
		if err != nil {
			return
		}
		if err := os.WriteFile("list", []byte(list), 0o600); err != nil {
			t.Fatal(err)
		}
		library := feature.Library{Definitions: c.Features, Zone: c.Data.Timezone}
		if len(c.Lists) == 1 && c.Lists[0].File == filepath.Join(c.Dir, "list") { // and no other file of this machine
			library.Lists, _ = c.ReadLists()
		}
		features := feature.NewSet(library)
		for _, d := range c.Features {
			if _, err := features.Feature(d.Name); err != nil && c.FormulaProblems(err) == nil {
				t.Errorf("%v is not reported", err)
			}
		}
		src.File, src.Set = save(t, c, ".").File, nil
		load(t, src)
	})
}
