package pluginhost

import (
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/time/rate"
)

const (
	// A plugin may log logBurst bytes at once, and logRate a second for ever.
	logBurst = 1 << 20
	logRate  = 4 << 10
	// lineOverhead stands for the time, level and name that the log adds to a line.
	lineOverhead = 100
	// tallyEvery is how often dropped lines are reported.
	tallyEvery = 5 * time.Second
)

// ration is a plugin's share of the log, for all of its processes together.
type ration struct {
	log     hclog.Logger
	bytes   *rate.Limiter
	dropped atomic.Int64
}

func newRation(log hclog.Logger) *ration {
	return &ration{log: log, bytes: rate.NewLimiter(logRate, logBurst)}
}

// allows reports whether a line may be logged, and counts it if not.
func (r *ration) allows(line []byte) bool {
	if r.bytes.AllowN(time.Now(), lineOverhead+len(line)) {
		return true
	}
	if r.dropped.Add(1) == 1 {
		time.AfterFunc(tallyEvery, r.tally)
	}
	return false
}

// tally reports the lines that were dropped since it last did.
func (r *ration) tally() {
	if n := r.dropped.Swap(0); n > 0 {
		r.log.Warn("plugin logs too much, so lines were dropped", "lines", n)
	}
}
