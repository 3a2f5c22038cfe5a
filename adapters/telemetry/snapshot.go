package telemetry

import (
	"math"
	"strings"
	"time"
)

// Snapshot is fraudd's own metrics at one moment, for a reader with no Prometheus.
type Snapshot struct {
	Started time.Time `json:"started"`
	Now     time.Time `json:"now"`
	// Trends have ever longer steps.
	Trends [len(trendSteps)]Trend `json:"trends"`
	// Metrics are by name, less "fraudd_".
	Metrics map[string][]Series `json:"metrics"`
	// Bounds are the upper ones of every histogram's buckets.
	Bounds []float64 `json:"bounds"`
}

// Series is one of a metric. A histogram's value is its count, and its buckets are cumulative.
type Series struct {
	Labels  map[string]string `json:"labels"`
	Value   float64           `json:"value"`
	Buckets []uint64          `json:"buckets,omitempty"`
}

// Snapshot reads the metrics.
func (m *Metrics) Snapshot() Snapshot {
	now := time.Now()
	s := Snapshot{Started: m.started, Now: now, Trends: m.trend.read(now), Metrics: make(map[string][]Series), Bounds: latencies}
	families, _ := m.registry.Gather() // which gives all that it can, as a scrape does
	for _, family := range families {
		name, ours := strings.CutPrefix(family.GetName(), "fraudd_")
		if !ours {
			continue
		}
		for _, metric := range family.GetMetric() {
			histogram := metric.GetHistogram()
			series := Series{
				Labels: make(map[string]string),
				Value:  metric.GetCounter().GetValue() + metric.GetGauge().GetValue() + float64(histogram.GetSampleCount()),
			}
			for _, label := range metric.GetLabel() {
				series.Labels[label.GetName()] = label.GetValue()
			}
			for _, bucket := range histogram.GetBucket() {
				series.Buckets = append(series.Buckets, bucket.GetCumulativeCount())
			}
			if !math.IsNaN(series.Value) && !math.IsInf(series.Value, 0) {
				s.Metrics[name] = append(s.Metrics[name], series)
			}
		}
	}
	return s
}
