package pluginhost

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	pluginrunner "github.com/hashicorp/go-plugin/runner"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire"
)

const (
	// startTimeout leaves a Python plugin time to import its libraries from a cold disk.
	startTimeout = 30 * time.Second
	// exitGrace is how long a plugin has to exit before it is killed.
	exitGrace = time.Second
)

// session is a running plugin that has accepted its settings.
type session struct {
	process  *process // nil if it never started
	goPlugin *plugin.Client
	released chan struct{}
	client   *wire.Client

	about    wire.Description
	settings []byte
	// chain is nil unless the plugin is an ensemble.
	chain *fraud.Chain
}

// open starts a process, connects to it and configures it.
func (p *Plugin) open(ctx context.Context) (*session, error) {
	cmd, err := p.spec.command()
	if err != nil {
		return nil, err
	}
	s := &session{released: make(chan struct{})}
	err = within(ctx, p.startTimeout, "flush its handshake to standard output and answer", func(ctx context.Context) error {
		return s.connect(ctx, cmd, p.ration)
	})
	if err == nil {
		err = within(ctx, p.startTimeout, "judge its settings", func(ctx context.Context) (err error) {
			s.settings, err = s.client.Configure(ctx, p.spec.Settings)
			if err == nil && s.about.Chains {
				s.chain, err = s.client.Chain(ctx)
			}
			return err
		})
	}
	if err != nil {
		err = s.explain(err)
		s.close()
		return nil, err
	}
	p.log.Debug("plugin started", "plugin", s.about.Name, "version", s.about.Version, "pid", s.process.cmd.Process.Pid)
	return s, nil
}

// within runs step under a deadline, and tells that deadline from ctx's.
func within(ctx context.Context, limit time.Duration, what string, step func(context.Context) error) error {
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := step(bounded)
	switch {
	case err == nil || bounded.Err() == nil:
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return fmt.Errorf("the plugin did not %s within %v", what, limit)
}

// connect starts cmd and asks what it is.
func (s *session) connect(ctx context.Context, cmd *exec.Cmd, ration *ration) error {
	var socketDir string
	// The connection outlives its socket's name, so nothing is left to clear away
	// if the host is killed, and nobody else can connect.
	defer func() { _ = os.RemoveAll(socketDir) }()

	unwatch := func() bool { return true }
	defer func() { unwatch() }()

	relayed := &output{ration: ration}
	s.goPlugin = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  wire.Handshake(),
		Plugins:          wire.Plugins(nil),
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		GRPCDialOptions:  wire.DialOptions(),
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: socketRoot()},
		SkipHostEnv:      true,
		Logger:           hclog.New(&hclog.LoggerOptions{Level: hclog.Off}),
		SyncStdout:       relayed.stdout(),
		SyncStderr:       relayed.stderr(),
		RunnerFunc: func(_ hclog.Logger, template *exec.Cmd, dir string) (_ pluginrunner.Runner, err error) {
			socketDir = dir
			cmd.Env = append(append(cmd.Env, template.Env...), wire.LogLevelEnv+"="+ration.log.GetLevel().String())
			if s.process, err = startProcess(cmd, ration); err != nil {
				return nil, err
			}
			// go-plugin connects with no deadline, and only the plugin's death stops it.
			unwatch = context.AfterFunc(ctx, s.process.killGroup)
			handshake, err := awaitHandshake(ctx, s.process)
			return runner{s.process, handshake, s.released}, err
		},
	})

	protocol, err := s.goPlugin.Client()
	if err != nil {
		return err
	}
	client, err := protocol.Dispense(wire.PluginName)
	if err != nil {
		return err
	}
	s.client = client.(*wire.Client)
	s.about, err = s.client.Describe(ctx)
	return err
}

func awaitHandshake(ctx context.Context, p *process) (string, error) {
	line, err := p.awaitFirstLine(ctx)
	if err != nil {
		return "", err
	}
	// The fields are go-plugin's version, the protocol's, the network, the address and the transport.
	switch fields := strings.Split(line, "|"); {
	case len(fields) < 5 || fields[0] != strconv.Itoa(plugin.CoreProtocolVersion):
		return "", fmt.Errorf("the plugin printed %.200q in place of its handshake; until it serves, it must print only to standard error", line)
	case fields[2] != "unix":
		return "", fmt.Errorf("the plugin listens on %s, where others can reach it; it must use a Unix socket in $%s", fields[2], plugin.EnvUnixSocketDir)
	}
	return line, nil
}

// socketRoot returns a folder in which a socket's path will fit the 104 bytes that
// every system allows. go-plugin adds up to 38.
func socketRoot() string {
	if dir := os.TempDir(); filepath.IsAbs(dir) && len(dir) <= 60 {
		return dir
	}
	return "/tmp"
}

// explain replaces a lost connection with the crash behind it.
func (s *session) explain(err error) error {
	if errors.Is(err, wire.ErrGone) {
		select {
		case <-s.process.exited:
			return s.process.exitError()
		case <-time.After(exitGrace):
		}
	}
	return err
}

// close asks the plugin to exit, kills it if it lingers, and waits until it has gone.
func (s *session) close() {
	if s.process == nil {
		return
	}
	defer time.AfterFunc(exitGrace, s.process.killGroup).Stop()
	_ = s.process.stdin.Close()
	<-s.process.exited
	close(s.released)
	s.goPlugin.Kill() // with nothing left to wait for, it only frees the connection
}
