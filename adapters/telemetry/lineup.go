package telemetry

import "time"

// A lineup is what one config runs. It does not change once it is in force.
type lineup struct {
	scorers map[scorerID]*watched
	// names holds those of its parts that may label a series.
	names map[string]bool

	storeReady func() error
	since      time.Time
	// outdated says that the latest reload failed.
	outdated bool
}

func newLineup() *lineup {
	return &lineup{scorers: make(map[scorerID]*watched), names: make(map[string]bool)}
}

func (l *lineup) find(id scorerID) *watched {
	if l == nil {
		return nil
	}
	return l.scorers[id]
}

// Expect notes names from the config that is being started, such as its rules', so that their
// series can end with the last config that has them.
func (m *Metrics) Expect(names ...string) {
	for _, name := range names {
		m.next.names[name] = true
	}
}

// Open puts the first config in force. storeReady says at each scrape whether the store works.
func (m *Metrics) Open(storeReady func() error) {
	m.next.storeReady, m.next.since = storeReady, time.Now()
	m.inForce.Store(m.next)
	m.next = newLineup()
}

// Reloaded puts the config that was being started in force, or after an error forgets it.
func (m *Metrics) Reloaded(err error) {
	kept, dropped, result := m.next, m.inForce.Load(), "success"
	if err != nil {
		kept, dropped, result = new(*dropped), kept, "failure"
		kept.outdated = true
	} else {
		kept.storeReady, kept.since = dropped.storeReady, time.Now()
		for id, w := range kept.scorers {
			if old := dropped.find(id); old != nil {
				w.earlierRestarts = old.restarts()
			}
		}
	}
	m.inForce.Store(kept)
	m.next = newLineup()
	m.reloads.of(labels{result}).Inc()
	for _, f := range m.families {
		f.retire(func(name string) bool { return dropped.names[name] && !kept.names[name] })
	}
}
