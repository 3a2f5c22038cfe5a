package telemetry

import (
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/fraudd/fraudd/core/scoring"
)

// state collects the metrics that are read off the config in force, at each scrape.
type state struct {
	inForce *atomic.Pointer[lineup]
	all     []*prometheus.Desc

	storeUp, reloadOK, loaded                       *prometheus.Desc
	pluginUp, restarts, shares, model               *prometheus.Desc
	driftRows, input, inputUsual, score, scoreUsual *prometheus.Desc
}

func newState(inForce *atomic.Pointer[lineup]) *state {
	s := &state{inForce: inForce}
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		s.all = append(s.all, prometheus.NewDesc(name, help, labels, nil))
		return s.all[len(s.all)-1]
	}
	s.storeUp = describe("fraudd_store_up", "Whether a new payment is expected to be stored.")
	s.reloadOK = describe("fraudd_last_reload_successful", "0 if the latest reload failed.")
	s.loaded = describe("fraudd_config_timestamp_seconds", "When the config came into force.")
	s.pluginUp = describe("fraudd_plugin_up", "Whether a scorer's plugin is expected to work.", "scorer", "rival")
	s.restarts = describe("fraudd_plugin_restarts_total", "Processes that replaced one that failed.", "scorer", "rival")
	s.shares = describe("fraudd_plugin_shared_memory", "1 if rows reach the plugin through shared memory, and 0 if through gRPC.", "scorer", "rival")
	s.model = describe("fraudd_model_info", "Always 1.", "scorer", "rival", "digest")
	s.driftRows = describe("fraudd_drift_rows", "Size of the sample of recent rows.", "scorer", "rival", "source")
	s.input = describe("fraudd_input_drift", "Population stability index of an input against training.", "scorer", "rival", "source", "input")
	s.inputUsual = describe("fraudd_input_drift_usual", "The input's drift within the training data.", "scorer", "rival", "source", "input")
	s.score = describe("fraudd_score_drift", "Population stability index of the score against training.", "scorer", "rival", "source")
	s.scoreUsual = describe("fraudd_score_drift_usual", "The score's drift within the training data.", "scorer", "rival", "source")
	return s
}

func (s *state) Describe(to chan<- *prometheus.Desc) {
	for _, desc := range s.all {
		to <- desc
	}
}

func (s *state) Collect(to chan<- prometheus.Metric) {
	l := s.inForce.Load()
	if l == nil {
		return
	}
	to <- flag(s.storeUp, l.storeReady() == nil)
	to <- flag(s.reloadOK, !l.outdated)
	to <- gauge(s.loaded, float64(l.since.Unix()))
	for id, w := range l.scorers {
		to <- flag(s.pluginUp, w.scorer.Ready() == nil, id.name, id.rival)
		to <- flag(s.shares, w.plugin.Shares(), id.name, id.rival)
		to <- prometheus.MustNewConstMetric(s.restarts, prometheus.CounterValue, float64(w.restarts()), id.name, id.rival)
		if w.scorer.Digest != "" {
			to <- gauge(s.model, 1, id.name, id.rival, w.scorer.Digest)
		}
		if w.scorer.Baseline != nil {
			s.collectDrift(to, id, ofPayments, w.recentPayments)
			s.collectDrift(to, id, ofRows, w.recentRows)
		}
	}
}

func (s *state) collectDrift(to chan<- prometheus.Metric, id scorerID, source string, window *scoring.Window) {
	rows, drifts := window.Drifts()
	to <- gauge(s.driftRows, rows, id.name, id.rival, source)
	for _, d := range drifts {
		if d.Input == "" {
			to <- gauge(s.score, d.Index, id.name, id.rival, source)
			to <- gauge(s.scoreUsual, d.Usual, id.name, id.rival, source)
		} else {
			to <- gauge(s.input, d.Index, id.name, id.rival, source, d.Input)
			to <- gauge(s.inputUsual, d.Usual, id.name, id.rival, source, d.Input)
		}
	}
}

func gauge(desc *prometheus.Desc, value float64, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

func flag(desc *prometheus.Desc, holds bool, labels ...string) prometheus.Metric {
	if holds {
		return gauge(desc, 1, labels...)
	}
	return gauge(desc, 0, labels...)
}
