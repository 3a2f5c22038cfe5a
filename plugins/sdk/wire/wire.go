// Package wire carries fraudd's values over the plugin protocol, which
// pluginv1/plugin.proto defines. [Client] is the host's end and [Handler] the
// plugin's. Plugin authors use package sdk instead.
package wire

import (
	"context"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire/pluginv1"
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

// Description is what a plugin says of itself.
type Description struct {
	Name, Version                      string
	Scores, Trains, Augments, Explains bool
	// Defaults is a JSON object of every setting with its default.
	Defaults []byte
	// MaxStreams is the most batches that it may be given at once.
	MaxStreams int
	// Grid is what a sweep tries by default, or nil.
	Grid fraud.Grid
}

func (d Description) abilities() []pluginv1.Ability {
	var abilities []pluginv1.Ability
	if d.Scores {
		abilities = append(abilities, pluginv1.Ability_ABILITY_SCORE)
	}
	if d.Trains {
		abilities = append(abilities, pluginv1.Ability_ABILITY_TRAIN)
	}
	if d.Augments {
		abilities = append(abilities, pluginv1.Ability_ABILITY_AUGMENT)
	}
	if d.Explains {
		abilities = append(abilities, pluginv1.Ability_ABILITY_EXPLAIN)
	}
	return abilities
}

func packGrid(grid fraud.Grid) (axes []*pluginv1.Axis) {
	for setting, values := range grid {
		axes = append(axes, &pluginv1.Axis{Setting: setting, ValuesJson: values})
	}
	return axes
}

func unpackGrid(axes []*pluginv1.Axis) fraud.Grid {
	if len(axes) == 0 {
		return nil
	}
	grid := make(fraud.Grid, len(axes))
	for _, axis := range axes {
		grid[axis.GetSetting()] = axis.GetValuesJson()
	}
	return grid
}
