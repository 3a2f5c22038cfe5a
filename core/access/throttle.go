package access

import (
	"sync"
	"sync/atomic"
	"time"
)

const (
	// So many requests are always let in, and up to quiet of them hardly wait for each other.
	leastInFlight, quiet = 64, 8
	// Requests may take longestWait, or slack times what they do when it is quiet.
	longestWait, slack = 250 * time.Millisecond, 4
	reviewPeriod       = 200 * time.Millisecond
)

// A throttle lets fewer requests in while they are so dear that they keep waiting too long.
// One stall, or a scorer that is slow at any load, does not move it. Its zero value is open.
type throttle struct {
	// limit is 0 for none.
	limit atomic.Int64
	// usual is how long requests take when it is quiet. It falls at once, and rises slowly.
	usual atomic.Int64

	mu sync.Mutex
	// ended counts the requests since the last review, and waited adds up their times.
	ended    int
	waited   time.Duration
	reviewed time.Time
	// late says that the last review found them too slow.
	late bool
}

func (t *throttle) admits(inFlight int64) bool {
	limit := t.limit.Load()
	return limit == 0 || inFlight <= limit
}

// note is told of each request as it ends, and of how many were at work when it began.
func (t *throttle) note(crowd int64, began, now time.Time) {
	took := now.Sub(began)
	if usual := t.usual.Load(); crowd <= quiet && (usual == 0 || int64(took) < usual) {
		t.usual.Store(int64(took))
	} else if crowd <= quiet {
		t.usual.Store(usual + (int64(took)-usual)/64)
	}
	if crowd < leastInFlight && t.limit.Load() == 0 {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	period := now.Sub(t.reviewed)
	if period > 5*reviewPeriod {
		t.ended, t.waited, t.reviewed, t.late = 0, 0, now, false
		return
	}
	if t.ended, t.waited = t.ended+1, t.waited+took; period < reviewPeriod {
		return
	}
	mean, allowed := t.waited/time.Duration(t.ended), max(longestWait, slack*time.Duration(t.usual.Load()))
	switch {
	case mean < allowed/slack:
		t.limit.Store(0)
	case mean > allowed && t.late, t.limit.Load() > 0:
		t.limit.Store(max(int64(t.ended)*int64(allowed)/int64(period), leastInFlight)) // by Little's law
	}
	t.ended, t.waited, t.reviewed, t.late = 0, 0, now, mean > allowed
}
