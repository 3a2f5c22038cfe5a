package training

import (
	"maps"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
)

const mostTracePoints = 300

// Trace is one figure that a plugin reported, over its steps.
type Trace struct {
	Name   string
	Points []metric.Point
}

// Traces returns each figure of a history, by name, with long ones thinned.
func Traces(history []fraud.Progress) []Trace {
	points := make(map[string][]metric.Point)
	for _, p := range history {
		for name, value := range p.Figures {
			points[name] = append(points[name], metric.Point{X: float64(p.Step), Y: float64(fraud.Narrow(value))})
		}
	}
	var traces []Trace
	for _, name := range slices.Sorted(maps.Keys(points)) {
		traces = append(traces, Trace{Name: name, Points: metric.Thin(points[name], mostTracePoints)})
	}
	return traces
}
