package main

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fraudd/fraudd/adapters/config"
)

// settings gathers a command's config from its file, the environment and flags.
type settings struct {
	config.Sources
	flags *pflag.FlagSet
	// keys maps each flag that is a setting to its key in the config.
	keys map[string]string
	// onlyData leaves out the variables and flags that are about the policy.
	onlyData bool
}

func newSettings(cmd *cobra.Command) *settings {
	s := &settings{flags: cmd.Flags(), keys: make(map[string]string)}
	s.flags.StringVarP(&s.File, "config", "c", "", "config `FILE`")
	return s
}

// text adds a flag that sets a config key.
func (s *settings) text(flag, key, usage string) {
	s.flags.String(flag, "", usage)
	s.keys[flag] = key
}

// list is like text, for a flag that may be repeated.
func (s *settings) list(flag, key, usage string) {
	s.flags.StringArray(flag, nil, usage)
	s.keys[flag] = key
}

// withData adds the flags that say how to read DATA.
func (s *settings) withData() *settings {
	s.text("label", "data.label", "the `COL` that holds the label")
	s.text("positive", "data.positive", "the label `VALUE` that counts as fraud")
	s.list("ignore", "data.ignore", "leave out `COL,...`")
	s.list("map", "data.map", "read a log's fields from other columns: `FIELD=COL,...`")
	s.text("time-format", "data.time_format", "how times are written: unix, unixms, days, hours or a Go `LAYOUT`")
	s.text("timezone", "data.timezone", "the `ZONE` of times that name none, and of the hour of day (default UTC)")
	s.text("label-delay", "data.label_delay", "the `TIME` that a label takes to arrive (default 7d)")
	s.flags.Bool("table", false, "read DATA as a table of ready features, even if it looks like a log")
	s.keys["table"] = "data.table"
	return s
}

// withColumns adds the flags that overrule what a table's columns look like.
func (s *settings) withColumns() *settings {
	s.list("keep", "data.keep", "use `COL,...` even if they look like ids, constants or leaks")
	s.list("text", "data.text", "read `COL,...` as categories even if they look like numbers")
	return s
}

// withFeatures adds the flag that chooses a log's built-in features.
func (s *settings) withFeatures() *settings {
	s.text("features", "data.features", "the `SET` of built-in features for a log: default, card (KestrelNet's 14) or none")
	return s
}

// withScorer adds the flag that chooses among the configured scorers.
func (s *settings) withScorer() *settings {
	s.text("scorer", "policy.scorer", "the scorer to use, by `NAME` (default: the policy's)")
	return s
}

// load may return a config beside an error, as [config.Load] does.
func (s *settings) load() (*config.Config, error) {
	sources := withBuiltins(s.Sources)
	sources.Environ = slices.DeleteFunc(os.Environ(), func(pair string) bool { return s.onlyData && strings.HasPrefix(pair, "FRAUDD_POLICY_") })
	s.flags.Visit(func(flag *pflag.Flag) {
		key, isSetting := s.keys[flag.Name]
		if !isSetting || s.onlyData && strings.HasPrefix(key, "policy.") {
			return
		}
		value := flag.Value.String()
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			value = strings.Join(list.GetSlice(), ",")
		}
		sources.Flags = append(sources.Flags, config.Flag{Name: "--" + flag.Name, Key: key, Value: value})
	})
	return config.Load(sources)
}

func withBuiltins(sources config.Sources) config.Sources {
	sources.Builtins, sources.BuiltinAugmenters = slices.Sorted(maps.Keys(builtins)), slices.Sorted(maps.Keys(builtinAugmenters))
	sources.DefaultScorers, sources.DefaultSettings = defaultScorers, defaultSettings
	return sources
}
