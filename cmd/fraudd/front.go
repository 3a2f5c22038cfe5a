package main

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/sync/errgroup"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/console"
	"github.com/fraudd/fraudd/adapters/grpcapi"
	"github.com/fraudd/fraudd/adapters/httpapi"
	"github.com/fraudd/fraudd/adapters/telemetry"
	"github.com/fraudd/fraudd/core/access"
	"github.com/fraudd/fraudd/core/deciding"
)

const (
	// finishTime is how long requests in flight get once the listeners close.
	finishTime = 10 * time.Second
	// drainTime is the longest that serving goes on once told to stop.
	drainTime = config.MaxDrainDelay + finishTime
)

// front is the way in to a daemon.
type front struct {
	// server is as it was at the start.
	server     config.Server
	log        hclog.Logger
	http, grpc net.Listener

	gate  *access.Gate
	terms atomic.Pointer[terms]
}

// openFront takes the addresses, so that one in use is reported before anything has started.
func (a *app) openFront() (_ *front, err error) {
	addresses, t, problems := planFront(a.Config)
	if err := problems.Err(); err != nil {
		return nil, err
	}
	f := &front{server: a.Server, log: a.log, gate: access.NewGate(t.rules)}
	f.terms.Store(t)
	if f.http, err = f.listen("--http", addresses["http"], "http/1.1"); err != nil {
		return nil, err
	}
	if f.grpc, err = f.listen("--grpc", addresses["grpc"], "h2"); err != nil {
		return nil, errors.Join(err, f.http.Close())
	}
	return f, nil
}

func (f *front) listen(flag string, address *net.TCPAddr, protocol string) (net.Listener, error) {
	listener, err := net.ListenTCP("tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%w; choose another address with %s. If a fraudd is running, stop it, or give this one its own --http, --grpc and --state-dir", err, flag)
	} else if err != nil {
		return nil, fmt.Errorf("%w; choose another address with %s", err, flag)
	}
	if f.terms.Load().tls == nil {
		if !address.IP.IsLoopback() {
			f.log.Warn("keys and payments cross the network in the clear; set tls_cert and tls_key, unless a proxy encrypts them", "address", listener.Addr().String())
		}
		return listener, nil
	}
	return tls.NewListener(listener, &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		current := f.terms.Load().tls.Clone()
		current.NextProtos = []string{protocol}
		return current, nil
	}}), nil
}

func (f *front) close() {
	f.http.Close()
	f.grpc.Close()
}

// prepare checks what a reload would change here, and returns the way to change it.
func (f *front) prepare(next *config.Config) (commit func(), err error) {
	switch s := next.Server; {
	case s.HTTP != f.server.HTTP || s.GRPC != f.server.GRPC:
		return nil, errors.New("server: its addresses can change only with a restart")
	case s.MaxConnections != f.server.MaxConnections:
		return nil, errors.New("server: max_connections: it can change only with a restart")
	case (s.TLSCert == "") != (f.server.TLSCert == ""):
		return nil, errors.New("server: TLS can be turned on or off only with a restart")
	}
	t, problems := readTerms(next, map[string]*net.TCPAddr{"http": f.http.Addr().(*net.TCPAddr), "grpc": f.grpc.Addr().(*net.TCPAddr)})
	// A proxy may lead to a loopback address.
	if problems.Err() == nil && len(t.rules.Keys) == 0 && len(f.gate.Rules().Keys) > 0 {
		return nil, errors.New("the config has no key, and the last one can be removed only with a restart")
	}
	return func() {
		f.terms.Store(t)
		f.gate.Enforce(t.rules)
	}, problems.Err()
}

// consoleURL is where a browser on this machine finds the console.
func (f *front) consoleURL() string {
	address := f.http.Addr().(*net.TCPAddr)
	u := url.URL{Scheme: "http", Host: address.String(), Path: "/"}
	if address.IP.IsUnspecified() {
		u.Host = fmt.Sprint("localhost:", address.Port)
	}
	if f.terms.Load().tls != nil {
		u.Scheme = "https"
	}
	return u.String()
}

// serve answers requests until ctx is done, and then drains. about goes into the line that says it is ready.
func (f *front) serve(ctx context.Context, service *deciding.Service, reload func() error, m *telemetry.Metrics, about ...any) error {
	httpServer, grpcServer := httpapi.New(service, f.log.Named("http")), grpcapi.New(service, f.log.Named("grpc"))
	httpServer.Gate, httpServer.Reload, httpServer.Observe, httpServer.Metrics = f.gate, reload, m.Observe, m.Handler()
	page, files := console.Load()
	httpServer.Console = &httpapi.Console{Page: page, Files: files, Overview: func() ([]byte, error) { return json.Marshal(m.Snapshot()) }}
	grpcServer.Gate, grpcServer.Reload, grpcServer.Observe = f.gate, reload, m.Observe
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return httpServer.Serve(f.http) })
	group.Go(func() error { return grpcServer.Serve(f.grpc) })
	f.log.Info("ready", append([]any{"http", f.http.Addr().String(), "grpc", f.grpc.Addr().String(), "console", f.consoleURL()}, about...)...)

	<-ctx.Done()
	f.gate.Drain()
	f.log.Info("stopping")
	time.Sleep(f.terms.Load().drainDelay)
	finish, cancel := context.WithTimeout(context.WithoutCancel(ctx), finishTime)
	defer cancel()
	group.Go(func() error { grpcServer.Shutdown(finish); return nil })
	if err := httpServer.Shutdown(finish); err != nil {
		f.log.Warn("some requests did not finish", "error", err)
	}
	f.http.Close() // in case Serve has yet to begin
	return group.Wait()
}
