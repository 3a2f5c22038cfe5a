package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/sync/errgroup"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/grpcapi"
	"github.com/fraudd/fraudd/adapters/httpapi"
	"github.com/fraudd/fraudd/core/deciding"
)

// drainTime is how long requests in flight get to finish once told to stop.
const drainTime = 10 * time.Second

// front is the way in to a daemon.
type front struct {
	server     config.Server
	log        hclog.Logger
	http, grpc net.Listener
}

// openFront takes the addresses, so that one in use is reported before anything has started.
func (a *app) openFront() (_ *front, err error) {
	f := &front{server: a.Server, log: a.log}
	if f.http, err = listen("--http", a.Server.HTTP); err != nil {
		return nil, err
	}
	if f.grpc, err = listen("--grpc", a.Server.GRPC); err != nil {
		return nil, errors.Join(err, f.http.Close())
	}
	return f, nil
}

func listen(flag, address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with %s", err, flag)
	}
	return listener, nil
}

func (f *front) close() {
	f.http.Close()
	f.grpc.Close()
}

// prepare checks what a reload would change here, and returns the way to change it.
func (f *front) prepare(next *config.Config) (commit func(), err error) {
	if next.Server.HTTP != f.server.HTTP || next.Server.GRPC != f.server.GRPC {
		return nil, errors.New("server: its addresses can change only with a restart")
	}
	return func() {}, nil
}

// serve answers requests until ctx is done, and then drains. about goes into the line that says it is ready.
func (f *front) serve(ctx context.Context, service *deciding.Service, _ func() error, _ http.Handler, about ...any) error {
	httpServer, grpcServer := httpapi.New(service, f.log.Named("http")), grpcapi.New(service, f.log.Named("grpc"))
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return httpServer.Serve(f.http) })
	group.Go(func() error { return grpcServer.Serve(f.grpc) })
	f.log.Info("ready", append([]any{"http", f.http.Addr().String(), "grpc", f.grpc.Addr().String()}, about...)...)

	<-ctx.Done()
	f.log.Info("stopping")
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	group.Go(func() error { grpcServer.Shutdown(drain); return nil })
	if err := httpServer.Shutdown(drain); err != nil {
		f.log.Warn("some requests did not finish", "error", err)
	}
	f.http.Close() // in case Serve has yet to begin
	return group.Wait()
}
