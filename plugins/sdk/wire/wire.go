// Package wire carries fraudd's values over the plugin protocol, which
// pluginv1/plugin.proto defines. [Client] is the host's end and [Handler] the
// plugin's. Plugin authors use package sdk instead.
package wire

import (
	"context"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
)

// LogLevelEnv names the variable that holds the lowest level that the host logs.
const LogLevelEnv = "PLUGIN_LOG_LEVEL"

// Handshake is what host and plugin agree on before they connect.
func Handshake() plugin.HandshakeConfig {
	return plugin.HandshakeConfig{ProtocolVersion: 1, MagicCookieKey: "PLUGIN_FOR", MagicCookieValue: "fraudd"}
}

// PluginName is the only key in [Plugins].
const PluginName = "fraudd"

// Plugins is the protocol as go-plugin wants it. A plugin gives its handler. The
// host gives nil, and is dispensed a *[Client].
func Plugins(h Handler) plugin.PluginSet {
	return plugin.PluginSet{PluginName: grpcPlugin{handler: h}}
}

type grpcPlugin struct {
	plugin.NetRPCUnsupportedPlugin
	handler Handler
}

func (p grpcPlugin) GRPCServer(_ *plugin.GRPCBroker, s *grpc.Server) error {
	Register(s, p.handler)
	return nil
}

func (grpcPlugin) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return NewClient(conn), nil
}
