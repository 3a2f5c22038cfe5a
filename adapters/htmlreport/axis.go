package htmlreport

import (
	"math"
	"strconv"

	"github.com/fraudd/fraudd/core/training"
)

// axis maps values from low to high onto one side of a chart.
type axis struct {
	Title     string
	Ticks     []tick
	low, high float64
}

type tick struct {
	Label string
	// At is in percent of the axis.
	At float64
}

// place returns how far along the axis a value lies, from 0 to 1. One beyond an end
// lies at that end.
func (a axis) place(value float64) float64 { return min(max((value-a.low)/(a.high-a.low), 0), 1) }

func (a axis) holds(value float64) bool { return a.low <= value && value <= a.high }

func (a *axis) mark(value float64, label string) {
	a.Ticks = append(a.Ticks, tick{Label: label, At: math.Round(1000*a.place(value)) / 10})
}

// FromTop is At for an upright axis, in the direction that SVG counts.
func (t tick) FromTop() float64 { return math.Round(1000-10*t.At) / 10 }

// roundStep returns the least of 1, 2 and 5 times a power of ten that divides a span
// into at most six.
func roundStep(span float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(span/6)))
	for _, factor := range []float64{1, 2, 5} {
		if span <= 6*factor*power {
			return factor * power
		}
	}
	return 10 * power
}

// slack keeps a rounding error from costing an axis the tick at its end.
const slack = 1e-9

// linear returns an axis with ticks at round values, which are whole if whole is set.
func linear(title string, low, high float64, whole bool) axis {
	if size := max(math.Abs(low), math.Abs(high)); high-low <= max(size*1e-6, 1e-30) {
		margin := max(size/10, 0.01)
		low, high = low-margin, high+margin
	}
	a, step := axis{Title: title, low: low, high: high}, roundStep(high-low)
	if whole {
		step = max(step, 1)
	}
	for k := int(math.Ceil(low/step - slack)); float64(k) <= high/step+slack; k++ {
		a.mark(float64(k)*step, strconv.FormatFloat(float64(k)*step, 'g', 7, 64))
	}
	return a
}

// padded is a linear axis with some room beyond low and high.
func padded(title string, low, high float64) axis {
	room := (high - low) / 16
	return linear(title, low-room, high+room, false)
}

func unit(title string) axis { return linear(title, 0, 1, false) }

// odds returns an axis of log-odds, whose ticks name probabilities.
func odds(title string, low, high float64) axis {
	a := axis{Title: title, low: low, high: high}
	for _, ticks := range [][]float32{
		{1e-6, 0.001, 0.5, 0.999},
		{1e-5, 0.001, 0.05, 0.5, 0.95, 0.999},
		{1e-4, 0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999, 0.9999},
		{0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98, 0.99},
	} {
		finer := axis{Title: title, low: low, high: high}
		for _, p := range ticks {
			if at := training.LogOdds(p); a.holds(at) {
				finer.mark(at, strconv.FormatFloat(float64(p), 'f', -1, 32))
			}
		}
		if n := len(finer.Ticks); n > len(a.Ticks) && n <= 6 {
			a = finer
		}
	}
	return a
}
