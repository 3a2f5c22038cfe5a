package access

import (
	"sync"
	"time"
)

// Refusals are immediate up to one in each refusalGap, after a burst that is worth refusalCredit.
const (
	refusalGap    = time.Second / 4000
	refusalCredit = 250 * time.Millisecond
	longestPause  = 250 * time.Millisecond
)

// Pace holds a refusal back while there are very many. Callers that try again at once would
// else keep the processors refusing, and starve the requests that were accepted.
func (g *Gate) Pace() { time.Sleep(g.refusals.pause(time.Now())) }

type pacer struct {
	mu   sync.Mutex
	next time.Time
}

func (p *pacer) pause(now time.Time) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	pause := min(max(p.next.Sub(now), -refusalCredit), longestPause)
	p.next = now.Add(pause + refusalGap)
	return max(pause, 0)
}
