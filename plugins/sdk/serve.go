package sdk

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"

	"github.com/hashicorp/go-plugin"

	"github.com/fraudd/fraudd/plugins/sdk/wire"
)

// Serve runs s as a plugin, and ends the process once fraudd is finished with it
// or has died. Nothing may be printed to standard output before it is called, and
// nothing may read standard input.
func Serve(name, version string, s Scorer) { serve(&handler{name: name, version: version, scorer: s}) }

// ServeAugmenter is [Serve] for an augmenter.
func ServeAugmenter(name, version string, a Augmenter) {
	serve(&handler{name: name, version: version, augmenter: a})
}

func serve(h *handler) {
	handshake := wire.Handshake()
	if os.Getenv(handshake.MagicCookieKey) != handshake.MagicCookieValue {
		fmt.Fprintf(os.Stderr, "%s %s is a plugin, which fraudd starts by itself. Give its command in a plugin block of fraudd's config.\n", h.name, h.version)
		os.Exit(1)
	}

	go func() {
		// The host holds the other end of this pipe, and writes nothing.
		_, _ = io.Copy(io.Discard, os.Stdin)
		exit()
	}()
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: handshake,
		Plugins:         wire.Plugins(directOutput{h, os.Stdout, os.Stderr}),
		GRPCServer:      wire.NewGRPCServer,
		Logger:          Logger(),
	})
	exit()
}

// directOutput takes back the outputs on the host's first call. go-plugin relays
// them over gRPC, which loses whatever is printed just before an exit or a crash.
type directOutput struct {
	wire.Handler
	stdout, stderr *os.File
}

func (d directOutput) Describe() (wire.Description, error) {
	os.Stdout, os.Stderr = d.stdout, d.stderr
	return d.Handler.Describe()
}

// exit avoids os.Exit, which in a build with the race detector first sleeps for a
// second, while the host waits.
func exit() { syscall.Exit(0) }

// ServeListener serves s from this process until ctx is done. It is for test
// harnesses such as package sdktest; a plugin calls [Serve].
func ServeListener(ctx context.Context, listener net.Listener, name, version string, s Scorer) error {
	return serveListener(ctx, listener, &handler{name: name, version: version, scorer: s})
}

// ServeAugmenterListener is [ServeListener] for an augmenter.
func ServeAugmenterListener(ctx context.Context, listener net.Listener, name, version string, a Augmenter) error {
	return serveListener(ctx, listener, &handler{name: name, version: version, augmenter: a})
}

func serveListener(ctx context.Context, listener net.Listener, h *handler) error {
	server := wire.NewGRPCServer(nil)
	wire.Register(server, h)
	defer context.AfterFunc(ctx, server.Stop)()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}
