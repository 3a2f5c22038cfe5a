package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/pluginhost"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
	"github.com/fraudd/fraudd/ports/porttest"
)

// subject is a plugin under test, with the settings to test it with.
type subject struct {
	title   string
	program config.Plugin
	use     config.Scorer

	// log is set by the verifier, and info by the first of the protocol's checks.
	log  hclog.Logger
	info pluginhost.Info
}

func (s *subject) plugin() *pluginhost.Plugin {
	return hostProgram(s.program, pluginhost.Spec{Name: s.use.Name, Settings: s.use.Settings, Timeout: s.use.Timeout}, s.log)
}

// protocolChecks are the promises of every plugin, whatever its abilities. They run in order.
func (s *subject) protocolChecks() []porttest.Check {
	return []porttest.Check{
		{
			Name: "starts, and accepts its settings", Run: s.starts,
			Remedy: "The command must run a program that serves the plugin. Its settings come from --set and its config block.",
		},
		{
			Name: "refuses an unknown setting", Run: s.refusesUnknownSetting,
			Remedy: "Answer Configure with an error that has the path of each unknown key, so that a typing mistake cannot pass.",
		},
		{
			Name: "takes back the settings that it reports", Run: s.takesItsSettings,
			Remedy: "Report each setting under the name and in the form that a config gives it.",
		},
		{
			Name: "exits when its standard input closes", Run: s.exitsWithStdin,
			Remedy: "Read standard input to its end and then exit at once, or the plugin can outlive a fraudd that is killed.",
		},
	}
}

// contractChecks are those of the plugin's abilities.
func (s *subject) contractChecks() []porttest.Check {
	plugin := s.plugin()
	roles := porttest.Plugin{Unsupervised: s.info.Unsupervised, Explains: s.info.Explains, Chain: s.info.Chain}
	if s.info.Trains {
		roles.Trainer = plugin
	}
	if s.info.Augments {
		roles.Augmenter = plugin
	}
	switch {
	case scoresUntrained(s.info):
		roles.Start = plugin.Start
	case isForeign(s.use, s.info) || s.info.Imports && !s.info.Trains:
		roles.Start = s.loadForeign
	}
	return roles.Checks()
}

func (s *subject) loadForeign(ctx context.Context) (ports.Scorer, error) {
	if s.use.Model == "" {
		return nil, errors.New("it scores only with a model file; verify a scorer of a config that names one")
	}
	file, err := os.ReadFile(s.use.Model)
	if err != nil {
		return nil, err
	}
	return s.plugin().Load(ctx, fraud.Fit{Foreign: file})
}

func (s *subject) starts(ctx context.Context) (err error) {
	switch s.info, err = s.plugin().Inspect(ctx); {
	case err != nil:
	case !s.info.Scores && !s.info.Augments:
		err = errors.New("it claims the ability neither to score nor to augment")
	case s.info.Name == "" || s.info.Version == "":
		err = errors.New("it does not give both its name and its version")
	}
	return porttest.Blocking(err)
}

// inspectWith starts the plugin with other settings.
func (s *subject) inspectWith(ctx context.Context, settings []byte) error {
	other := *s
	other.use.Settings = settings
	_, err := other.plugin().Inspect(ctx)
	return err
}

func (s *subject) refusesUnknownSetting(ctx context.Context) error {
	const key = "no_such_setting"
	settings := map[string]json.RawMessage{key: []byte("1")}
	if s.use.Settings != nil {
		if err := json.Unmarshal(s.use.Settings, &settings); err != nil {
			return err
		}
	}
	given, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	err = s.inspectWith(ctx, given)
	switch objections, objected := errors.AsType[fraud.SettingErrors](err); {
	case err == nil:
		return fmt.Errorf("it accepted the setting %q", key)
	case !objected:
		return fmt.Errorf("given the setting %q, it failed instead of objecting: %w", key, err)
	case !slices.ContainsFunc(objections, func(e fraud.SettingError) bool { return e.Path == key }):
		return fmt.Errorf("no objection has the path %q, so fraudd cannot show the line: %w", key, err)
	}
	return nil
}

func (s *subject) takesItsSettings(ctx context.Context) error {
	if err := s.inspectWith(ctx, s.info.Settings); err != nil {
		return fmt.Errorf("given %.200s, it said: %w", s.info.Settings, err)
	}
	return nil
}

// exitsWithStdin runs the plugin under a shell that leaves a mark once the plugin has
// exited. The host kills the whole process group of one that lingers, shell and all.
func (s *subject) exitsWithStdin(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "fraudd-verify")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	mark := filepath.Join(dir, "exited")

	watched := *s
	watched.program.Command = append([]string{"/bin/sh", "-c", `"$@"; : >"$0"`, mark}, s.program.Command...)
	watched.program.SHA256 = "" // it would be taken for the shell's, and the earlier checks have passed it
	if _, err := watched.plugin().Inspect(ctx); err != nil {
		return err
	}
	if _, err := os.Stat(mark); err != nil {
		return errors.New("it kept running, and had to be killed")
	}
	return nil
}
