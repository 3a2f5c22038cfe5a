package config

import (
	"iter"
	"slices"

	"github.com/fraudd/fraudd/core/policy"
)

// schema lists every block and attribute, each bound to its field of c. Reading
// the file, variables and flags, the defaults and saving all follow from it.
// Paths are relative to dir.
func (c *Config) schema(dir string) []blockType {
	return []blockType{
		serverBlock(&c.Server, dir),
		keyBlocks(&c.Keys),
		single("log",
			text("level", &c.Log.Level, oneOf("trace", "debug", "info", "warn", "error", "off")).or("info"),
			text("format", &c.Log.Format, oneOf("text", "json")).or("text"),
		),
		labelled("plugin", &c.Plugins, func(p *Plugin) *string { return &p.Name }, func(p *Plugin) []attribute {
			return []attribute{
				command("command", &p.Command, dir),
				path("dir", &p.Dir, dir).or("."),
				text("sha256", &p.SHA256, parseDigest),
				path("pinned", &p.Pinned, dir),
				mapping("env", &p.Env, checkVariable),
			}
		}),
		labelled("scorer", &c.Scorers, func(s *Scorer) *string { return &s.Name }, func(s *Scorer) []attribute {
			return []attribute{
				text("plugin", &s.Plugin, parseName).or(s.Name),
				path("model", &s.Model, dir),
				duration("timeout", &s.Timeout).or("0s"),
				settings("config", &s.Settings),
			}
		}),
		labelled("augmenter", &c.Augmenters, func(a *Augmenter) *string { return &a.Name }, func(a *Augmenter) []attribute {
			return []attribute{
				text("plugin", &a.Plugin, parseName).or(a.Name),
				settings("config", &a.Settings),
			}
		}),
		featureBlocks(&c.Features),
		listBlocks(&c.Lists, dir),
		ruleBlocks(&c.Rules),
		rivalBlocks(shadowBlock, &c.Shadows, dir),
		rivalBlocks(challengerBlock, &c.Challengers, dir),
		single("policy",
			text("scorer", &c.Policy.Scorer, parseName).or(c.soleScorer()),
			text("mode", &c.Policy.Mode, policy.ParseMode).or("standard"),
			text("on_failure", &c.Policy.OnFailure, parseOnFailure).or("review"),
		),
		storeBlock(&c.Store, dir),
		single("data",
			text("label", &c.Data.Label, verbatim),
			text("positive", &c.Data.Positive, verbatim),
			list("ignore", &c.Data.Ignore),
			list("keep", &c.Data.Keep),
			list("text", &c.Data.Text),
			mapping("map", &c.Data.Map, checkMapped),
			boolean("table", &c.Data.Table).or("false"),
			text("time_format", &c.Data.TimeFormat, verbatim),
			zone("timezone", &c.Data.Timezone).or("UTC"),
			duration("label_delay", &c.Data.LabelDelay).or("7d"),
			text("features", &c.Data.Features, oneOf(DefaultFeatures, CardFeatures, NoFeatures)).or(string(DefaultFeatures)),
		),
	}
}

func (c *Config) soleScorer() string {
	if len(c.Scorers) != 1 {
		return ""
	}
	return c.Scorers[0].Name
}

// blockType is a kind of top-level block.
type blockType struct {
	name     string
	labelled bool
	// checkName returns an error unless a labelled block can have that name.
	checkName func(string) error
	// labels lists the blocks that there are, in order. A single block's is "".
	labels func() []string
	// open returns the attributes of one block, which it adds if need be.
	open func(label string) []attribute
}

// single is a block that appears at most once.
func single(name string, attributes ...attribute) blockType {
	return blockType{
		name:   name,
		labels: func() []string { return []string{""} },
		open:   func(string) []attribute { return attributes },
	}
}

// labelled is a block that appears once for each of blocks, under its name.
func labelled[T any](name string, blocks *[]T, nameOf func(*T) *string, attributes func(*T) []attribute) blockType {
	labels := func() []string {
		names := make([]string, len(*blocks))
		for i := range *blocks {
			names[i] = *nameOf(&(*blocks)[i])
		}
		return names
	}
	open := func(label string) []attribute {
		i := slices.Index(labels(), label)
		if i < 0 {
			i = len(*blocks)
			*blocks = append(*blocks, *new(T))
			*nameOf(&(*blocks)[i]) = label
		}
		return attributes(&(*blocks)[i])
	}
	checkName := func(label string) error { _, err := parseName(label); return err }
	return blockType{name: name, labelled: true, checkName: checkName, labels: labels, open: open}
}

// key returns the key of one block, such as "server" or "scorer.house".
func (t blockType) key(label string) string {
	if !t.labelled {
		return t.name
	}
	return join(t.name, label)
}

func findBlock(schema []blockType, name string) (blockType, bool) {
	for _, t := range schema {
		if t.name == name {
			return t, true
		}
	}
	return blockType{}, false
}

func blockNames(schema []blockType) []string {
	names := make([]string, len(schema))
	for i, t := range schema {
		names[i] = t.name
	}
	return names
}

// attributes yields every attribute of every block that there is, with its key.
func attributes(schema []blockType) iter.Seq2[string, attribute] {
	return func(yield func(string, attribute) bool) {
		for _, t := range schema {
			for _, label := range t.labels() {
				for _, a := range t.open(label) {
					if !yield(join(t.key(label), a.name), a) {
						return
					}
				}
			}
		}
	}
}

// options yields the attributes that variables and flags can set, which are those
// of the single blocks.
func options(schema []blockType) iter.Seq2[string, attribute] {
	return attributes(slices.DeleteFunc(slices.Clone(schema), func(t blockType) bool { return t.labelled }))
}
