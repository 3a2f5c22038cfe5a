package htmlreport

import (
	"math"
	"slices"
	"strconv"

	"github.com/fraudd/fraudd/core/training"
)

// axis maps values from low to high onto one side of a chart.
type axis struct {
	Title     string
	Ticks     []tick
	low, high float64
	isLog     bool
}

type tick struct {
	Label string
	// At is in percent of the axis.
	At float64
}

// place returns how far along the axis a value lies, from 0 to 1. One beyond an end
// lies at that end.
func (a axis) place(value float64) float64 {
	value = min(max(value, a.low), a.high)
	if a.isLog {
		return math.Log(value/a.low) / math.Log(a.high/a.low)
	}
	return (value - a.low) / (a.high - a.low)
}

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
		a.mark(float64(k)*step, label(float64(k)*step))
	}
	return a
}

// padded is a linear axis with no title, and some room beyond low and high.
func padded(low, high float64) axis {
	room := (high - low) / 16
	return linear("", low-room, high+room, false)
}

func unit(title string) axis { return linear(title, 0, 1, false) }

// logarithmic returns an axis with a tick at each power of ten. low is above 0.
func logarithmic(title string, low, high float64) axis {
	a := axis{Title: title, low: low, high: high, isLog: true}
	for k := int(math.Ceil(math.Log10(low))); math.Pow10(k) <= high; k++ {
		a.mark(math.Pow10(k), label(math.Pow10(k)))
	}
	return a
}

func label(value float64) string { return strconv.FormatFloat(value, 'g', 7, 64) }

// short gives an axis the labels 20k and 3M, since an upright one has no room for more digits.
func (a axis) short() axis {
	for i, t := range a.Ticks {
		switch value, _ := strconv.ParseFloat(t.Label, 64); {
		case value >= 1e6:
			a.Ticks[i].Label = label(value/1e6) + "M"
		case value >= 1e3:
			a.Ticks[i].Label = label(value/1e3) + "k"
		}
	}
	return a
}

// odds returns an axis of log-odds, whose ticks name probabilities, the roundest first.
func odds(title string, low, high float64) axis {
	a := axis{Title: title, low: low, high: high}
	for _, p := range []float32{0.5, 0.001, 0.999, 0.01, 0.99, 0.1, 0.9, 1e-6, 1e-5, 0.99999, 1e-4, 0.9999, 0.3, 0.7, 0.03, 0.97} {
		if at := float64(training.LogOdds(p)); low <= at && at <= high {
			a.mark(at, strconv.FormatFloat(float64(p), 'g', -1, 32))
		}
	}
	return a
}

// Spaced returns the ticks whose labels fit side by side on the narrowest chart. Of two
// that would touch, the earlier stays.
func (a axis) Spaced() (kept []tick) {
	const character = 3.3 // in percent of the axis
	for _, t := range a.Ticks {
		touches := func(k tick) bool { return math.Abs(k.At-t.At) < character*(float64(len(k.Label)+len(t.Label))/2+1) }
		if !slices.ContainsFunc(kept, touches) {
			kept = append(kept, t)
		}
	}
	return kept
}
