package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/pluginhost"
	"github.com/fraudd/fraudd/core/fraud"
)

func newPluginList() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Show each plugin's version, abilities, inputs and settings",
		Long: "List starts each built-in plugin, and each that the config declares, and asks what it is.\n" +
			"It shows them all, and then fails if any is broken.",
		Example: "  fraudd plugin list\n  fraudd plugin list -c fraudd.hcl --json",
		Args:    noArgs,
	}
	s := newSettings(cmd)
	asJSON := cmd.Flags().Bool("json", false, "write JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		a, mistakes := s.app(cmd)
		if a == nil {
			return mistakes
		}
		listed := a.listPlugins()
		write := listed.writeText
		if *asJSON {
			write = listed.writeJSON
		}
		return errors.Join(write(cmd.OutOrStdout()), mistakes, listed.err())
	}
	return cmd
}

// listTimeout keeps a plugin that hangs from holding up the list for long.
const listTimeout = 20 * time.Second

type pluginList struct {
	Plugins []listing `json:"plugins"`
}

// listing is what could be learned of one plugin.
type listing struct {
	Name      string   `json:"name"`
	Builtin   bool     `json:"builtin"`
	Version   string   `json:"version,omitempty"`
	Abilities []string `json:"abilities,omitempty"`
	// Inputs and TextInputs are nil where a model or the data decides them.
	Inputs     []string                   `json:"inputs,omitempty"`
	TextInputs []string                   `json:"text_inputs,omitempty"`
	Settings   map[string]json.RawMessage `json:"settings,omitzero"`
	// Needs is the plugin's objection to its bare defaults. Settings are then those of its
	// first block, or for a built-in, those of the default chain.
	Needs string `json:"needs,omitempty"`
	Error string `json:"error,omitempty"`

	learnsInputs bool
}

func (a *app) listPlugins() pluginList {
	var list pluginList
	for _, name := range builtinNames() {
		if _, replaced := a.pluginBlock(name); !replaced {
			list.Plugins = append(list.Plugins, listing{Name: name, Builtin: true})
		}
	}
	for _, p := range a.Plugins {
		list.Plugins = append(list.Plugins, listing{Name: p.Name})
	}
	ctx, cancel := context.WithTimeout(a.cmd.Context(), listTimeout)
	defer cancel()
	var asking sync.WaitGroup
	for i := range list.Plugins {
		asking.Go(func() {
			if err := a.describe(ctx, &list.Plugins[i]); err != nil {
				list.Plugins[i].Error = inTime(ctx, listTimeout, err).Error()
			}
		})
	}
	asking.Wait()
	return list
}

func (a *app) describe(ctx context.Context, l *listing) error {
	err := a.describeWith(ctx, l, nil)
	objections, refused := errors.AsType[fraud.SettingErrors](err)
	if !refused {
		return err
	}
	l.Needs = objections.Error()
	uses := a.uses()
	if l.Builtin {
		defaults, err := config.Load(config.Sources{
			Builtins: builtinNames(), DefaultScorers: defaultScorers, DefaultSettings: defaultSettings,
		})
		if err != nil {
			return err
		}
		uses = (&app{Config: defaults}).uses()
	}
	for _, u := range uses {
		if u.Plugin == l.Name {
			return a.describeWith(ctx, l, u.Settings)
		}
	}
	return nil
}

func (a *app) describeWith(ctx context.Context, l *listing, settings []byte) error {
	plugin, err := a.host(l.Name, pluginhost.Spec{Name: l.Name, Settings: settings})
	if err != nil {
		return err
	}
	info, err := plugin.Inspect(ctx)
	if err != nil {
		return err
	}
	l.Version, l.Abilities = info.Version, abilityNames(info)
	switch err := json.Unmarshal(info.Settings, &l.Settings); {
	case err != nil:
		return err
	case info.Chain != nil:
		l.Inputs = info.Chain.Stages()
	case scoresUntrained(info):
		scorer, err := plugin.Start(ctx)
		if err != nil {
			return err
		}
		l.Inputs, l.TextInputs = scorer.Layout().Numbers, scorer.Layout().Texts
		return scorer.Close()
	default:
		l.learnsInputs = true
	}
	return nil
}

func (list pluginList) err() error {
	var broken []string
	for _, l := range list.Plugins {
		if l.Error != "" {
			broken = append(broken, l.Name)
		}
	}
	if broken == nil {
		return nil
	}
	return fmt.Errorf("broken: %s; fraudd plugin verify says more", strings.Join(broken, ", "))
}

func (list pluginList) writeJSON(w io.Writer) error { return writeJSON(w, list) }

func (list pluginList) writeText(w io.Writer) error {
	var texts []string
	for _, l := range list.Plugins {
		texts = append(texts, l.text())
	}
	_, err := io.WriteString(w, strings.Join(texts, "\n"))
	return err
}

func (l listing) text() string {
	var text bytes.Buffer
	text.WriteString(strings.TrimSpace(l.Name + " " + l.Version))
	if l.Builtin {
		text.WriteString(" (built in)")
	}
	text.WriteString("\n")
	row := func(label string, lines ...string) {
		for _, line := range lines {
			if line != "" {
				fmt.Fprintf(&text, "  %-10s %s\n", label, line)
				label = ""
			}
		}
	}
	row("abilities", strings.Join(l.Abilities, ", "))
	if l.learnsInputs {
		row("inputs", "the columns of its training data")
	}
	row("inputs", strings.Join(l.Inputs, ", "))
	row("texts", strings.Join(l.TextInputs, ", "))
	var settings []string
	for _, key := range slices.Sorted(maps.Keys(l.Settings)) {
		settings = append(settings, fmt.Sprintf("%s = %s", key, l.Settings[key]))
	}
	row("settings", settings...)
	row("if unset", strings.Split(l.Needs, "\n")...)
	row("error", strings.Split(l.Error, "\n")...)
	return text.String()
}
