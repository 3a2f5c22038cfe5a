package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/fraudd/fraudd/adapters/grpcapi"
	"github.com/fraudd/fraudd/adapters/httpapi"
)

// drainTime is how long requests in flight get to finish once told to stop.
const drainTime = 10 * time.Second

func newServe() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "serve",
		Short:   "Answer scoring requests over HTTP and gRPC",
		Long:    "Serve runs the configured scorers until it is interrupted.\nWith no config it runs the starter chain, which learned from simulated payments.",
		Example: "  fraudd serve\n  fraudd serve -c model/fraudd.hcl --http 127.0.0.1:9000",
		Args:    cobra.NoArgs,
	}
	s := newSettings(cmd)
	s.text("http", "server.http", "the `ADDR` for HTTP (default 127.0.0.1:8410)")
	s.text("grpc", "server.grpc", "the `ADDR` for gRPC (default 127.0.0.1:8411)")
	cmd.RunE = s.runs(func(a *app, _ []string) error { return a.serve() })
	return cmd
}

func (a *app) serve() error {
	httpListener, err := listen("--http", a.Server.HTTP)
	if err != nil {
		return err
	}
	defer httpListener.Close()
	grpcListener, err := listen("--grpc", a.Server.GRPC)
	if err != nil {
		return err
	}
	defer grpcListener.Close()
	service, err := a.service(a.Scorers)
	if err != nil {
		return err
	}

	httpServer, grpcServer := httpapi.New(service, a.log.Named("http")), grpcapi.New(service, a.log.Named("grpc"))
	group, ctx := errgroup.WithContext(a.cmd.Context())
	group.Go(func() error { return httpServer.Serve(httpListener) })
	group.Go(func() error { return grpcServer.Serve(grpcListener) })
	a.log.Info("ready", "http", httpListener.Addr().String(), "grpc", grpcListener.Addr().String(), "scorer", a.Policy.Scorer)

	<-ctx.Done()
	a.log.Info("stopping")
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	group.Go(func() error { grpcServer.Shutdown(drain); return nil })
	if err := httpServer.Shutdown(drain); err != nil {
		a.log.Warn("some requests did not finish", "error", err)
	}
	httpListener.Close() // in case Serve has yet to begin
	return errors.Join(group.Wait(), service.Close())
}

func listen(flag, address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with %s", err, flag)
	}
	return listener, nil
}
