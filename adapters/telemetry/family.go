package telemetry

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
)

// memo is a map that is read without a lock, and copied for each change.
type memo[K comparable, V any] struct {
	mu      sync.Mutex
	entries atomic.Pointer[map[K]V]
}

func (m *memo[K, V]) load(key K) (value V, ok bool) {
	if entries := m.entries.Load(); entries != nil {
		value, ok = (*entries)[key]
	}
	return value, ok
}

func (m *memo[K, V]) change(edit func(map[K]V)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	entries := make(map[K]V)
	if old := m.entries.Load(); old != nil {
		maps.Copy(entries, *old)
	}
	edit(entries)
	m.entries.Store(&entries)
}

// labels are a series' values, in the order of its family's names.
type labels [3]string

// A family finds its series with no lock or allocation, which a vector's own look-up has.
type family[M any] struct {
	vector interface {
		prometheus.Collector
		WithLabelValues(...string) M
		DeleteLabelValues(...string) bool
	}
	names  []string
	series memo[labels, M]
}

type (
	counters   = family[prometheus.Counter]
	histograms = family[prometheus.Observer]
)

// latencies are in seconds, from one row through shared memory to a plugin's timeout.
var latencies = []float64{5e-6, 1e-5, 2.5e-5, 5e-5, 1e-4, 2.5e-4, 5e-4, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5}

func (m *Metrics) counters(name, help string, labels ...string) *counters {
	return enrol(m, &counters{names: labels, vector: prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)})
}

func (m *Metrics) histograms(name, help string, labels ...string) *histograms {
	opts := prometheus.HistogramOpts{Name: name, Help: help, Buckets: latencies}
	return enrol(m, &histograms{names: labels, vector: prometheus.NewHistogramVec(opts, labels)})
}

func enrol[M any](m *Metrics, f *family[M]) *family[M] {
	m.registry.MustRegister(f.vector)
	m.families = append(m.families, f)
	return f
}

func (f *family[M]) of(values labels) M {
	series, ok := f.series.load(values)
	if !ok {
		f.series.change(func(all map[labels]M) {
			series = f.vector.WithLabelValues(slices.Clone(values[:len(f.names)])...)
			all[values] = series
		})
	}
	return series
}

// fixedLabels take their values from fraudd, and all others from its config.
var fixedLabels = []string{"decision", "live", "would", "source", "result", "route", "status"}

// retire deletes every series that is labelled with a name that has left the config.
func (f *family[M]) retire(gone func(name string) bool) {
	f.series.change(func(all map[labels]M) {
		for values := range all {
			for i, label := range f.names {
				if !slices.Contains(fixedLabels, label) && gone(values[i]) {
					f.vector.DeleteLabelValues(values[:len(f.names)]...)
					delete(all, values)
				}
			}
		}
	})
}
