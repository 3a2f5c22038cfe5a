package training

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/scoring"
)

const (
	// A baseline is drawn from at least fewestInBaseline rows and at most mostInBaseline.
	fewestInBaseline = 200
	mostInBaseline   = 10_000
	// mostStretches bounds those that show how much a value usually drifts.
	mostStretches = 32
)

var (
	deciles = []float64{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9}
	// Most scores are near 0, where their order matters to nobody and differs between folds.
	upperTail = []float64{0.8, 0.9, 0.95, 0.99}
	// onlyClock names the built-in inputs that differ from training in any window shorter than a week.
	onlyClock = []string{"hour", "hour_of_day", "hour_sin", "hour_cos", "day_of_week", "day_sin", "day_cos"}
)

// A survey is the rows that describe a value.
type survey struct {
	// sample gives its shares, and stretches of the course its usual drift.
	sample, course []int
}

// inputBaseline returns the distribution of each input, leaving out the test rows, or nil if
// they are too few. A log's early rows have empty windows, so the last third gives the shares.
// The course reaches back twice as far, to show which features are still creeping.
func (p *Plan) inputBaseline() map[string]*metric.Distribution {
	rows := p.inOrder(slices.Concat(p.Split.Train, p.Split.Validation, p.Split.Gap))
	s := survey{course: rows}
	if p.history != nil {
		s.course, rows = rows[len(rows)/3:], rows[len(rows)*2/3:]
	}
	if s.sample = p.sample(rows); len(s.sample) < fewestInBaseline {
		return nil
	}
	inputs := make(map[string]*metric.Distribution)
	for i, column := range p.columns {
		switch {
		case slices.Contains(onlyClock, column.Name):
		case column.Text == nil:
			inputs[column.Name] = s.ofNumbers(column.Numbers, deciles)
		default:
			inputs[column.Name] = s.ofWords(column.Text, p.Schema.Inputs[i].Vocabulary)
		}
	}
	return inputs
}

// baseline adds to the inputs' that of a model's scores, which calibration makes of unseen.
func (p *Plan) baseline(unseen fraud.Scores, calibration scoring.Calibration) *scoring.Baseline {
	b := &scoring.Baseline{Inputs: p.inputsAsTrained()}
	if b.Inputs == nil {
		return nil
	}
	rows := slices.Clone(p.Split.Validation)
	if len(rows) < metric.DriftRows {
		rows = p.heldOut()
	}
	rows = p.inOrder(rows)
	if s := (survey{p.sample(rows), rows}); p.Schema.Classes.AboutFraud() && len(s.sample) >= fewestInBaseline {
		said, scores := unseen.Pick(rows), make([]float32, p.Rows.N)
		calibration.Apply(said)
		for i, row := range rows {
			scores[row] = said.Fraud(i)
		}
		b.Score = s.ofNumbers(scores, upperTail)
	}
	return b
}

// inOrder puts rows in the order of the table, or a log's oldest first.
func (p *Plan) inOrder(rows []int) []int {
	slices.Sort(rows)
	if h := p.history; h != nil {
		slices.SortStableFunc(rows, func(a, b int) int { return h.Times[a].Compare(h.Times[b]) })
	}
	return rows
}

// sample draws rows in the mix of classes that real traffic has.
func (p *Plan) sample(rows []int) []int {
	rng, sample := rand.New(rand.NewPCG(p.origin.Seed, 1)), make([]int, 0, min(len(rows), mostInBaseline))
	chance := min(mostInBaseline/float64(len(rows)), 1) / max(p.origin.LegitWeight, 1)
	for _, row := range rows {
		weight := 1.0
		if p.Labels.Of[row] == legitimate && p.Schema.Classes.AboutFraud() {
			weight = p.origin.LegitWeight
		}
		if rng.Float64() < chance*weight {
			sample = append(sample, row)
		}
	}
	return sample
}

func (s survey) ofNumbers(numbers []float32, quantiles []float64) *metric.Distribution {
	d := &metric.Distribution{Cuts: metric.Cuts(pick(numbers, s.sample), quantiles)}
	return s.measure(d, func(row int) int { return d.OfNumber(numbers[row]) })
}

func (s survey) ofWords(text *fraud.Text, vocabulary []string) *metric.Distribution {
	d := &metric.Distribution{Words: slices.DeleteFunc(slices.Clone(vocabulary), func(word string) bool { return word == "" })}
	return s.measure(d, func(row int) int { return d.OfWord(text.At(row)) })
}

// measure completes a distribution that has its bins. Its usual drift is that which nine in ten
// stretches stay within, each as short as the shortest window of a daemon.
func (s survey) measure(d *metric.Distribution, bin func(row int) int) *metric.Distribution {
	count := func(rows []int) []float64 {
		counts := make([]float64, d.Bins())
		for _, row := range rows {
			counts[bin(row)]++
		}
		return counts
	}
	d.Rows = len(s.sample)
	for _, n := range count(s.sample) {
		d.Shares = append(d.Shares, fourPlaces(n/float64(d.Rows)))
	}
	drifts := make([]float64, min(len(s.course)/metric.DriftRows, mostStretches))
	for i := range drifts {
		drifts[i] = d.Drift(count(s.course[i*len(s.course)/len(drifts):][:metric.DriftRows]), metric.DriftRows)
	}
	if slices.Sort(drifts); len(drifts) > 0 {
		d.Usual = fourPlaces(drifts[len(drifts)*9/10])
	}
	return d
}

func fourPlaces(x float64) float32 { return float32(math.Round(x*1e4) / 1e4) }
