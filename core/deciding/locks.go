package deciding

import "sync"

// idLocks lets one of a daemon's requests at a time work on a payment.
type idLocks struct {
	mu    sync.Mutex
	freed sync.Cond
	held  map[string]bool
}

// lock takes all of the ids at once, so that two requests cannot wait for each other.
func (l *idLocks) lock(ids ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held == nil {
		l.held, l.freed.L = make(map[string]bool), &l.mu
	}
	for i := 0; i < len(ids); i++ {
		if l.held[ids[i]] {
			l.freed.Wait()
			i = -1
		}
	}
	for _, id := range ids {
		l.held[id] = true
	}
}

func (l *idLocks) unlock(ids ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, id := range ids {
		delete(l.held, id)
	}
	l.freed.Broadcast()
}
