package telemetry

import (
	"reflect"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/fraudd/fraudd/core/scoring"
)

// Plugin is the host's side of a scorer's process.
type Plugin interface {
	Restarts() int
	// Shares reports whether rows reach it through shared memory.
	Shares() bool
}

// scorerID tells a rival's scorers from the live ones, whose rival is "".
type scorerID struct{ name, rival string }

// watched is the [scoring.Watcher] of one scorer.
type watched struct {
	metrics *Metrics
	scorer  *scoring.Scorer
	plugin  Plugin
	// earlierRestarts are those of the plugins that it has replaced.
	earlierRestarts int

	rows, cleared prometheus.Counter
	time          prometheus.Observer
	// The windows are nil for a scorer with no baseline.
	recentRows, recentPayments *scoring.Window
}

// Watch counts the work of a scorer of the config that is being started, as [scoring.Scorer.Watch]
// allows. rival names the shadow or challenger that it belongs to, or is "".
func (m *Metrics) Watch(rival string, scorer *scoring.Scorer, plugin Plugin) {
	id, values := scorerID{scorer.Name, rival}, labels{scorer.Name, rival}
	w := &watched{
		metrics: m, scorer: scorer, plugin: plugin,
		rows: m.stageRows.of(values), cleared: m.stageCleared.of(values), time: m.stageTime.of(values),
	}
	if old := m.inForce.Load().find(id); old != nil && sameModel(old.scorer, scorer) {
		w.recentRows, w.recentPayments = old.recentRows, old.recentPayments
	} else {
		w.recentRows, w.recentPayments = scorer.NewWindow(), scorer.NewWindow()
	}
	scorer.Watch(w)
	m.next.scorers[id] = w
	m.Expect(rival, scorer.Name)
	for _, input := range scorer.Inputs() {
		m.Expect(input.Name)
	}
}

// sameModel reports whether one scorer's rows may be counted with another's.
func sameModel(a, b *scoring.Scorer) bool {
	samePart := func(a, b *scoring.Scorer) bool {
		return a.Digest == b.Digest && a.Settings == b.Settings && slices.Equal(a.Inputs(), b.Inputs())
	}
	return slices.EqualFunc(a.Parts(), b.Parts(), samePart) && reflect.DeepEqual(a.Baseline, b.Baseline)
}

func (w *watched) restarts() int { return w.earlierRestarts + w.plugin.Restarts() }

func (w *watched) Called(rows int, took time.Duration) {
	w.rows.Add(float64(rows))
	w.time.Observe(took.Seconds())
}

func (w *watched) Cleared(rows int) { w.cleared.Add(float64(rows)) }

func (w *watched) ScoredRows(b *scoring.Batch) {
	m := w.metrics
	for r, rows := range b.Runs() {
		m.scoredRows.of(labels{string(r.Decision), r.Stage, w.scorer.Name}).Add(float64(rows))
		m.countExceptions(ofRows, "", r.Rule, r.Degraded, float64(rows))
	}
	for input, rows := range b.Lacking() {
		m.missing.of(labels{ofRows, input}).Add(float64(rows))
	}
	if w.recentRows != nil {
		w.recentRows.Add(b)
	}
}

func (w *watched) ScoredPayments(b *scoring.Batch) {
	if w.recentPayments != nil {
		w.recentPayments.Add(b)
	}
}
