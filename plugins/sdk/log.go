package sdk

import (
	"os"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/fraudd/fraudd/plugins/sdk/wire"
)

// Logger returns a logger whose entries join fraudd's own, under the scorer's name.
func Logger() hclog.Logger { return logger() }

var logger = sync.OnceValue(func() hclog.Logger {
	return hclog.New(&hclog.LoggerOptions{
		Level:      hclog.LevelFromString(os.Getenv(wire.LogLevelEnv)),
		JSONFormat: true,
	})
})
