package main

import (
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/telemetry"
	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/fraud"
)

func newServe() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Score and decide on payments over HTTP and gRPC",
		Long: "Serve runs the configured scorers until it is interrupted, and keeps its decisions in the state folder.\n" +
			"With no config it runs the starter chain, which learned from simulated payments. SIGHUP has it read its config again.",
		Example: "  fraudd serve\n  fraudd serve -c model/fraudd.hcl --http 127.0.0.1:9000",
		Args:    noArgs,
	}
	s := newSettings(cmd).withState(keepsState)
	s.text("http", "server.http", "the `ADDR` for HTTP (default 127.0.0.1:8410)")
	s.text("grpc", "server.grpc", "the `ADDR` for gRPC (default 127.0.0.1:8411)")
	cmd.RunE = s.runs(func(a *app, _ []string) error { return a.serve(s) })
	return cmd
}

// serving is what outlasts a reload.
type serving struct {
	settings *settings
	front    *front
	service  *deciding.Service

	// reloading guards the config and the judge in force, which is nil once the daemon is stopping.
	reloading sync.Mutex
	*app
	judge *deciding.Judge
}

func (a *app) serve(s *settings) (err error) {
	paceCollector()
	spareProcessor()
	ctx, d := a.cmd.Context(), &serving{settings: s, app: a}
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	if d.front, err = a.openFront(); err != nil {
		return err
	}
	defer d.front.close()
	store, err := a.openStore(toServe)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	a.cardKey, a.metrics = store.CardKey(), telemetry.New(version())
	if d.judge, err = a.startJudge(); err != nil {
		return err
	}
	d.service, err = deciding.Open(ctx, d.judge, store, deciding.Options{
		Mask: fraud.NewMask(a.cardKey), Retention: a.Store.Retention, Watcher: a.metrics,
		Warn: func(err error) { a.log.Warn("the upkeep of the store failed", "error", err) },
	})
	if err != nil {
		return errors.Join(err, d.judge.Close())
	}
	defer func() { err = errors.Join(err, d.close()) }()
	a.metrics.Open(d.service.StoreReady)
	go debug.FreeOSMemory() // what reading the history took
	stopControl, err := a.serveControl(store)
	if err != nil {
		return err
	}
	defer stopControl()
	go func() {
		for range hangups {
			_ = d.reload() // which has logged it
		}
	}()
	return d.front.serve(ctx, d.service, d.reload, a.metrics, "scorer", a.Policy.Scorer, "state", store.String())
}

func (d *serving) close() error {
	d.reloading.Lock()
	defer d.reloading.Unlock()
	judge := d.judge
	d.judge = nil
	return errors.Join(d.service.Close(), judge.Close())
}
