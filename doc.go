// Package fraudd holds only the sources that a new plugin starts from. The daemon is
// cmd/fraudd, and plugin authors import plugins/sdk.
package fraudd

import "embed"

// Sources has both SDKs, all of this module that they import, and the templates. It
// lives here because a package can embed only what lies below it.
//
//go:embed LICENSE go.mod go.sum core/fraud core/name core/synth ports
//go:embed plugins/sdk/*.go plugins/sdk/sdktest plugins/sdk/wire
//go:embed plugins/sdk/python/fraudd_sdk/*.* plugins/examples/templates/go plugins/examples/templates/python/*.py
var Sources embed.FS
