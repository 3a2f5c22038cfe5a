package training

import (
	"math"
	"slices"

	"github.com/fraudd/fraudd/core/metric"
)

// Reliability sets scores against how often they came true, from the lowest band up. It leaves
// out bands with no rows.
type Reliability []Band

// Band is the rows whose score lies from Low up to High.
type Band struct {
	Low, High float32
	// Rows is their weight, and Expected the frauds that their scores add up to.
	Rows, Expected float64
	Frauds         int
	// Interval is that of [Band.Seen].
	Interval metric.Interval
}

// Said is the mean score.
func (b Band) Said() float64 { return b.Expected / b.Rows }

// Seen is the share of rows that were frauds.
func (b Band) Seen() float64 { return float64(b.Frauds) / b.Rows }

// Off reports whether the scores are wrong beyond chance, and by enough to matter: five frauds,
// and half as many again. One of so many bands often misses its interval, so it takes three
// standard deviations too.
func (b Band) Off() bool {
	seen, deviation := float64(b.Frauds), math.Sqrt(b.Expected*max(1-b.Said(), 0))
	return !b.Interval.Holds(b.Said()) && b.miss() >= max(5, 3*deviation) && max(seen, b.Expected) >= 1.5*min(seen, b.Expected)
}

// Worst returns the band that is off by the most frauds, if any is off.
func (r Reliability) Worst() (worst Band, off bool) {
	for _, b := range r {
		if b.Off() && b.miss() > worst.miss() {
			worst, off = b, true
		}
	}
	return worst, off
}

func (b Band) miss() float64 { return math.Abs(float64(b.Frauds) - b.Expected) }

// bandEdges are narrow near 0, where nearly all scores lie.
var bandEdges = []float32{0, 0.0001, 0.001, 0.01, 0.03, 0.1, 0.3, 0.6, 0.9, 1}

func (s scored) reliability() (bands Reliability) {
	for k, low := range bandEdges[:len(bandEdges)-1] {
		b, counts := Band{Low: low, High: bandEdges[k+1]}, make([]int, len(s.classes))
		var accounts metric.Clumps
		for i, class := range s.labels {
			if score := s.scores.Fraud(i); score < b.Low || score >= b.High && b.High < 1 {
				continue
			}
			counts[class]++
			if b.Expected += s.weight(i) * float64(s.scores.Fraud(i)); s.isFraud(i) {
				accounts.Add(s.groups[i], 1)
			}
		}
		if slices.Max(counts) > 0 {
			b.Frauds = counts[len(counts)-1]
			b.Rows, b.Interval = s.goodWeight(counts)+float64(b.Frauds), s.fraudRate(counts, accounts)
			bands = append(bands, b)
		}
	}
	return bands
}

// fraudRate returns the interval of the share of frauds among rows with these counts of each class.
// It is that of the rows as they were sampled, with its odds then weighted.
func (s scored) fraudRate(counts []int, accounts metric.Clumps) metric.Interval {
	frauds, rows := float64(counts[len(counts)-1]), 0.0
	for _, n := range counts {
		rows += float64(n)
	}
	weight := s.legitWeight
	if rows > frauds {
		weight = s.goodWeight(counts) / (rows - frauds)
	}
	sampled := metric.Wilson(frauds/rows, rows/accounts.Size())
	weigh := func(p float64) float64 { return p / (p + weight*(1-p)) }
	return metric.Interval{Low: weigh(sampled.Low), High: weigh(sampled.High)}
}
