package config

import (
	"cmp"
	"slices"

	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/name"
	"github.com/fraudd/fraudd/core/policy"
)

// onlyFlag is where [Sources.Only] comes from.
const onlyFlag = "--plugin"

func (c *Config) scorerNames() []string {
	names := make([]string, len(c.Scorers))
	for i, s := range c.Scorers {
		names[i] = s.Name
	}
	return names
}

func (c *Config) pluginNames(builtins []string) []string {
	names := slices.Clone(builtins)
	for _, p := range c.Plugins {
		names = append(names, p.Name)
	}
	return names
}

// chooseScorers adds to the draft the scorers that the file leaves unsaid. It
// returns the names of those to keep, and the defaults that follow.
func (l *loader) chooseScorers(src Sources) (chosen []string, implied layer) {
	implied = newLayer()
	if len(l.draft.Scorers) == 0 {
		for _, plugin := range src.DefaultScorers {
			l.draft.Scorers = append(l.draft.Scorers, Scorer{Name: plugin, Default: true})
			implied.values["policy.scorer"] = plugin
		}
	}
	names := l.draft.scorerNames()
	if src.Only == "" {
		return names, implied
	}
	return l.only(src.Only, l.draft.pluginNames(src.Builtins)), implied
}

// only finds or adds the scorer that is wanted, by its own name or its plugin's.
func (l *loader) only(wanted string, plugins []string) (chosen []string) {
	for _, s := range l.draft.Scorers {
		if s.Name == wanted {
			return []string{wanted}
		}
		if s.Plugin == wanted {
			chosen = append(chosen, s.Name)
		}
	}
	at := Place{Source: onlyFlag}
	switch {
	case len(chosen) > 1:
		l.problems.add(at, "several scorers use the plugin %q; name %s instead", wanted, alternatives(chosen))
	case len(chosen) == 1:
	case slices.Contains(plugins, wanted):
		l.draft.Scorers = append(l.draft.Scorers, Scorer{Name: wanted})
		return []string{wanted}
	default:
		known := slices.Compact(slices.Sorted(slices.Values(append(l.draft.scorerNames(), plugins...))))
		l.problems.add(at, "unknown plugin %q%s", wanted, suggest(wanted, known))
		return l.draft.scorerNames()
	}
	return chosen
}

// crossCheck finds the mistakes that lie between attributes, and takes out of c
// what is unusable or was not chosen.
func (l *loader) crossCheck(c *Config, src Sources, flawed map[string]bool, chosen []string) {
	l.checkServer(c)
	l.checkKeys(c)
	l.checkData(c)
	l.checkFormulas(c, flawed)
	l.checkRivals(c, flawed)
	if !flawed["policy.scorer"] {
		l.checkPolicy(c, src)
	}
	if src.Only != "" && len(chosen) == 1 {
		c.Policy.Scorer = chosen[0]
	}

	scorers, augmenters := c.pluginNames(src.Builtins), c.pluginNames(src.BuiltinAugmenters)
	unusable := map[string]bool{}
	c.Plugins = slices.DeleteFunc(c.Plugins, func(p Plugin) bool {
		// Any mistake will do: a misspelt sha256 must not start a program unpinned.
		unusable[p.Name] = !l.checkPlugin(c, p) || flawed[join("plugin", p.Name)]
		return unusable[p.Name]
	})
	usable := func(block, label, plugin string, known []string) bool {
		if flawed[join(block, label, "plugin")] {
			return false
		}
		if !slices.Contains(known, plugin) {
			remedy := cmp.Or(name.DidYouMean(plugin, known), "; declare it in a plugin block"+orUse(known))
			l.problems.add(c.places.of(block, label, "plugin"), "%s %q: unknown plugin %q%s", block, label, plugin, remedy)
			return false
		}
		return !unusable[plugin]
	}
	c.Scorers = slices.DeleteFunc(c.Scorers, func(s Scorer) bool {
		return !usable("scorer", s.Name, s.Plugin, scorers) || flawed[join("scorer", s.Name, "model")]
	})
	c.keep(chosen)
	c.Augmenters = slices.DeleteFunc(c.Augmenters, func(a Augmenter) bool { return !usable("augmenter", a.Name, a.Plugin, augmenters) })
}

func orUse(plugins []string) string {
	if len(plugins) == 0 {
		return ""
	}
	return ", or set plugin to " + alternatives(plugins)
}

func (l *loader) checkData(c *Config) {
	for _, kept := range c.Data.Keep {
		if slices.ContainsFunc(c.Data.Ignore, func(ignored string) bool { return name.Fold(ignored) == name.Fold(kept) }) {
			l.problems.add(c.places["data.keep"], "the column %q is both kept and ignored; take it out of one list", kept)
		}
	}
}

// checkFormulas reports what the blocks of features, lists and rules lack, and takes out of c
// the rules that are unusable. What their expressions mean is for their users to find out.
func (l *loader) checkFormulas(c *Config, flawed map[string]bool) {
	has := func(block, label, attribute, example string) bool {
		_, written := c.places[join(block, label, attribute)]
		if !written {
			l.problems.add(c.places.of(block, label), "%s %q: there is no %s; add %[3]s = %q", block, label, attribute, example)
		}
		return written
	}
	for i, d := range c.Features {
		if flawed[join("feature", d.Name)] {
			c.Features[i] = feature.Definition{Name: d.Name, Value: "0"} // so that its users are not blamed too
		} else {
			l.problems = append(l.problems, c.FormulaProblems(d.Check())...)
		}
	}
	for _, list := range c.Lists {
		if has("list", list.Name, "file", list.Name+".txt") && list.File == "" && !flawed[join("list", list.Name)] {
			l.problems.add(c.places.of("list", list.Name, "file"), "list %q: file: it is empty; name a file", list.Name)
		}
	}
	c.Rules = slices.DeleteFunc(c.Rules, func(r policy.Rule) bool {
		has("rule", r.Name, "decision", "review")
		return !has("rule", r.Name, "when", "amount > 1000") || flawed[join("rule", r.Name, "when")]
	})
}

func (l *loader) checkPolicy(c *Config, src Sources) {
	names := c.scorerNames()
	at := cmp.Or(c.places.of("policy.scorer"), Place{Source: src.File})
	switch {
	case c.Policy.Scorer != "":
		if !slices.Contains(names, c.Policy.Scorer) {
			remedy := cmp.Or(suggest(c.Policy.Scorer, names), "; declare it in a scorer block")
			l.problems.add(at, "policy: unknown scorer %q%s", c.Policy.Scorer, remedy)
		}
	case src.Only != "":
	case len(names) > 1:
		at = cmp.Or(c.places["policy"], c.places.of("scorer", names[1]))
		l.problems.add(at, `there are several scorers; say which one decides with policy { scorer = "NAME" }, where NAME is %s`, alternatives(names))
	case src.File != "":
		l.problems.add(at, `there is no scorer; add a block such as scorer "NAME" { model = "FILE" }`)
	}
}

// checkPlugin reports the attributes that a plugin's block lacks.
func (l *loader) checkPlugin(c *Config, p Plugin) (ok bool) {
	key, before := join("plugin", p.Name), len(l.problems)
	if _, written := c.places[join(key, "command")]; !written {
		l.problems.add(c.places[key], `plugin %q: there is no command; add command = ["./program"]`, p.Name)
	}
	if _, written := c.places[join(key, "sha256")]; !written && p.Pinned != "" {
		l.problems.add(c.places.of(key, "pinned"), "plugin %q: pinned does nothing alone; add the file's sha256", p.Name)
	}
	return len(l.problems) == before
}
