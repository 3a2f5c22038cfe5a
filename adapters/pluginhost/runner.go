package pluginhost

import (
	"context"
	"io"
	"strconv"
	"strings"
)

// runner shows go-plugin a process that is already running. go-plugin's own would
// give a plugin the host's standard input, and would read its output: a line of
// JSON with a number for its message panics that reader, and a very long line stops
// it. So all that go-plugin sees of the output is the handshake.
type runner struct {
	*process
	handshake string
	// released ends Wait. If go-plugin learned of a crash while it was still
	// connecting, it would give up without closing the connection.
	released <-chan struct{}
}

func (r runner) Stdout() io.ReadCloser { return io.NopCloser(strings.NewReader(r.handshake)) }
func (r runner) Stderr() io.ReadCloser { return io.NopCloser(strings.NewReader("")) }

func (r runner) Name() string                    { return r.cmd.Path }
func (r runner) ID() string                      { return strconv.Itoa(r.cmd.Process.Pid) }
func (r runner) Start(context.Context) error     { return nil }
func (r runner) Diagnose(context.Context) string { return "" }

func (r runner) Wait(context.Context) error {
	<-r.released
	return nil
}

func (r runner) Kill(context.Context) error {
	r.killGroup()
	return nil
}

func (r runner) PluginToHost(network, address string) (string, string, error) {
	return network, address, nil
}

func (r runner) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
