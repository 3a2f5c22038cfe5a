package main

import (
	"errors"
	"reflect"
	"runtime/debug"
	"time"

	"github.com/hashicorp/go-hclog"
)

// reload puts the config in force anew, with all that it names, or else changes nothing.
func (d *serving) reload() error {
	d.reloading.Lock()
	defer d.reloading.Unlock()
	if d.judge == nil {
		return errors.New("the daemon is stopping")
	}
	start := time.Now()
	err := d.replaceConfig()
	if d.metrics.Reloaded(err); err != nil {
		d.log.Error("the reload failed, and the old config stays in force", "error", err)
		return err
	}
	d.log.Info("reloaded", "scorer", d.Policy.Scorer, "took", time.Since(start).Round(time.Millisecond).String())
	go debug.FreeOSMemory() // what the old history took
	return nil
}

func (d *serving) replaceConfig() error {
	cfg, err := d.settings.load()
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(cfg.Store, d.Store) {
		return errors.New("store: its settings can change only with a restart")
	}
	if cfg.Log.Format != d.Log.Format {
		return errors.New("log: format: it can change only with a restart")
	}
	next := d.with(cfg)
	commitFront, err := d.front.prepare(cfg)
	if err != nil {
		return err
	}
	if next.runsStarter() && !d.runsStarter() { // as when the file was overwritten by mistake
		return errors.New("the config has no scorer of its own, and the starter model can replace yours only with a restart")
	}
	judge, err := next.startJudge()
	if err != nil {
		return err
	}
	if err := d.service.Reload(d.cmd.Context(), judge); err != nil {
		return errors.Join(err, judge.Close())
	}
	commitFront()
	d.log.SetLevel(hclog.LevelFromString(cfg.Log.Level))
	old := d.judge
	d.app, d.judge = next, judge
	if err := old.Close(); err != nil {
		d.log.Warn("an old plugin did not stop cleanly", "error", err)
	}
	return nil
}

func (a *app) runsStarter() bool { return a.Scorer(a.Policy.Scorer).Default }
