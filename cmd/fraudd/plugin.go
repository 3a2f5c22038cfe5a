package main

import (
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/pluginhost"
)

func newPlugin() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "plugin",
		Short:   "List plugins, start a new one, or verify one",
		Example: "  fraudd plugin list\n  fraudd plugin new house\n  fraudd plugin verify -- ./bin/house",
	}
	cmd.AddCommand(newPluginList(), newPluginNew(), newPluginVerify())
	return group(cmd)
}

func builtinNames() []string {
	return slices.Concat(slices.Sorted(maps.Keys(builtins)), slices.Sorted(maps.Keys(builtinAugmenters)))
}

func (a *app) pluginBlock(plugin string) (config.Plugin, bool) {
	i := slices.IndexFunc(a.Plugins, func(p config.Plugin) bool { return p.Name == plugin })
	if i < 0 {
		return config.Plugin{}, false
	}
	return a.Plugins[i], true
}

// use is a scorer or an augmenter block. An augmenter has no model or timeout.
type use struct {
	config.Scorer
	augments bool
}

func (a *app) uses() []use {
	var uses []use
	for _, s := range a.Scorers {
		uses = append(uses, use{Scorer: s})
	}
	for _, block := range a.Augmenters {
		uses = append(uses, use{config.Scorer{Name: block.Name, Plugin: block.Plugin, Settings: block.Settings}, true})
	}
	return uses
}

// program returns how to run a declared or built-in plugin, from any parent process.
func (a *app) program(plugin string) (config.Plugin, error) {
	if p, ok := a.pluginBlock(plugin); ok {
		return p, nil
	}
	self, err := os.Executable()
	return config.Plugin{Name: plugin, Command: []string{self, builtinCommand, plugin}}, err
}

// abilityNames are the words that list and verify use.
func abilityNames(info pluginhost.Info) []string {
	var names []string
	for _, ability := range []struct {
		name string
		has  bool
	}{
		{"score", info.Scores}, {"train", info.Trains}, {"unsupervised", info.Unsupervised}, {"explain", info.Explains},
		{"chain", info.Chains}, {"import", info.Imports}, {"augment", info.Augments},
	} {
		if ability.has {
			names = append(names, ability.name)
		}
	}
	return names
}

// scoresUntrained reports whether a plugin can be started with no model.
func scoresUntrained(info pluginhost.Info) bool {
	return info.Scores && (!info.Trains && !info.Imports || info.Chain != nil && info.Chain.Fixed)
}
