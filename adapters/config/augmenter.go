package config

import (
	"cmp"
	"slices"
)

func (c *Config) augmenterNames() []string {
	names := make([]string, len(c.Augmenters))
	for i, a := range c.Augmenters {
		names[i] = a.Name
	}
	return names
}

// chooseAugmenter returns the name of the augmenter to use, or "" for none. It adds
// to the draft one that is wanted by the name of a plugin that no block uses.
func (l *loader) chooseAugmenter(src Sources) string {
	wanted, names, at := src.Augmenter.Value, l.draft.augmenterNames(), Place{Source: src.Augmenter.Name}
	var chosen []string
	for _, a := range l.draft.Augmenters {
		if a.Name == wanted {
			return wanted
		}
		if a.Plugin == wanted || wanted == "" && src.DefaultAugmenter != "" {
			chosen = append(chosen, a.Name)
		}
	}
	plugins := l.draft.pluginNames(src.BuiltinAugmenters)
	switch wanted = cmp.Or(wanted, src.DefaultAugmenter); {
	case len(chosen) == 1:
		return chosen[0]
	case len(chosen) > 1:
		l.problems.add(at, "several augmenters would fit; name %s", alternatives(chosen))
	case slices.Contains(plugins, wanted):
		l.draft.Augmenters = append(l.draft.Augmenters, Augmenter{Name: wanted})
		return wanted
	case wanted != "":
		known := slices.Compact(slices.Sorted(slices.Values(append(names, plugins...))))
		l.problems.add(at, "unknown augmenter %q%s", wanted, suggest(wanted, known))
	}
	return ""
}

// AugmenterProblems is [Config.ScorerProblems] for an augmenter.
func (c *Config) AugmenterProblems(augmenter string, err error) Problems {
	return c.pluginProblems("augmenter", augmenter, err)
}
