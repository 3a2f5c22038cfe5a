package access

import (
	"testing"
	"time"
)

// simulate offers a throttle a request each millisecond, and returns how many of those in the last
// of its ten seconds were refused, and the longest that one took. finish says when one is done.
func simulate(finish func(now, last time.Duration) time.Duration) (refused int, longest time.Duration) {
	type request struct {
		crowd      int64
		began, end time.Duration
	}
	var (
		t      throttle
		origin = time.Unix(1e9, 0)
		atWork []request
		last   time.Duration
	)
	for now := time.Duration(0); now < 10*time.Second; now += time.Millisecond {
		for ; len(atWork) > 0 && atWork[0].end <= now; atWork = atWork[1:] {
			t.note(atWork[0].crowd, origin.Add(atWork[0].began), origin.Add(now))
		}
		crowd, counts := int64(len(atWork)+1), now >= 9*time.Second
		if crowd <= DefaultMaxInFlight && t.admits(crowd) {
			last = finish(now, last)
			if atWork = append(atWork, request{crowd, now, last}); counts {
				longest = max(longest, last-now)
			}
		} else if counts {
			refused++
		}
	}
	return refused, longest
}

func TestAThrottleShortensOnlyAStandingQueue(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		finish  func(now, last time.Duration) time.Duration
		refused int
		longest time.Duration
	}{
		"three times the capacity": {func(now, last time.Duration) time.Duration { return max(now, last) + 3*ms }, 700, 400 * ms},
		"slow at any load":         {func(now, _ time.Duration) time.Duration { return now + 400*ms }, 0, 400 * ms},
		"a stall": {func(now, _ time.Duration) time.Duration {
			if now > 8600*ms {
				return max(now+ms, 9000*ms)
			}
			return now + ms
		}, 0, ms},
		"overload that has passed": {func(now, last time.Duration) time.Duration {
			if now < 5*time.Second {
				return max(now, last) + 3*ms
			}
			return max(now+200*ms, last)
		}, 0, 200 * ms},
	} {
		if refused, longest := simulate(c.finish); refused > c.refused || longest > c.longest {
			t.Errorf("%s: %d were refused, and one took %v", name, refused, longest)
		}
	}
}
