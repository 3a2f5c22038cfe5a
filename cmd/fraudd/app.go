package main

import (
	"sync"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/telemetry"
)

// app is what every command that has a config works with.
type app struct {
	*config.Config
	cmd *cobra.Command
	log hclog.Logger

	// cardKey and metrics are nil unless it is a daemon's, and rival is "" unless it is a rival's.
	cardKey []byte
	metrics *telemetry.Metrics
	rival   string

	warnOfStarter sync.Once
}

// with returns the same command's app for another config.
func (a *app) with(cfg *config.Config) *app {
	return &app{Config: cfg, cmd: a.cmd, log: a.log, cardKey: a.cardKey, metrics: a.metrics}
}

func (s *settings) app(cmd *cobra.Command) (*app, error) {
	cfg, err := s.load()
	if cfg == nil {
		return nil, err
	}
	log := hclog.New(&hclog.LoggerOptions{
		Name:       "fraudd",
		Output:     cmd.ErrOrStderr(),
		Level:      hclog.LevelFromString(cfg.Log.Level),
		JSONFormat: cfg.Log.Format == "json",
	})
	return &app{Config: cfg, cmd: cmd, log: log}, err
}

// runs turns what a command does with its config into a cobra RunE.
func (s *settings) runs(do func(a *app, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a, err := s.app(cmd)
		if err != nil {
			return err
		}
		return do(a, args)
	}
}
