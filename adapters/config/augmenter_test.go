package config_test

import "testing"

func TestChoosingAnAugmenter(t *testing.T) {
	const scorer, near = `scorer "kestrel" {}` + "\n", `augmenter "near" { plugin = "smote" }` + "\n"
	for _, c := range []struct{ file, flag, fallback, set, want string }{
		{file: scorer + near},
		{file: scorer, fallback: "gan", set: "k=1", want: "gan"},
		{file: scorer + near, fallback: "gan", set: "k=1", want: "near"},
		{file: scorer + near, flag: "smote", set: "near.k=1", want: "near"},
		{file: scorer + near, flag: "gan", set: "gan.k=1", want: "gan"},
	} {
		src := write(t, c.file)
		src.Augmenter.Value, src.DefaultAugmenter = c.flag, c.fallback
		if c.set != "" {
			src.Set = []string{c.set}
		}
		got := mistakes(t, src)
		if got.Augmenter != c.want || got.Scorers[0].Settings != nil {
			t.Errorf("%+v: chose %q, and gave the scorer %s", c, got.Augmenter, got.Scorers[0].Settings)
		}
		for _, a := range got.Augmenters {
			if (string(a.Settings) == `{"k":1}`) != (a.Name == c.want) {
				t.Errorf("%+v: %q has the settings %s", c, a.Name, a.Settings)
			}
		}
	}
}
