package metric

import (
	"errors"
	"math"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
)

// DriftRows is the fewest rows whose drift is worth measuring.
const DriftRows = 1000

// Distribution is how one value was spread over some bins in training.
type Distribution struct {
	// A number's bins lie between Cuts, each of which starts one. A category has a bin for each
	// of its Words and one for all others. The last bin of either is for a missing value.
	Cuts   []float32 `json:"cuts,omitempty"`
	Words  []string  `json:"words,omitempty"`
	Shares []float32 `json:"shares"`
	// Rows is how many the shares come from.
	Rows int `json:"rows"`
	// Usual is the drift that stretches of the training data itself showed.
	Usual float32 `json:"usual"`
}

// Cuts returns those at some quantiles of values, which it reorders. A value that fills more
// than one quantile gets a bin to itself, or a flag that is nearly always 1 would have only one.
func Cuts(values []float32, quantiles []float64) (cuts []float32) {
	if values = slices.DeleteFunc(values, fraud.IsMissing); len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	for _, q := range quantiles {
		cut := values[int(q*float64(len(values)))]
		if slices.Contains(cuts, cut) {
			cut = math.Nextafter32(cut, math.MaxFloat32)
		}
		cuts = append(cuts, cut)
	}
	return slices.Compact(cuts)
}

// Bins counts them.
func (d *Distribution) Bins() int { return len(d.Cuts) + len(d.Words) + 2 }

// OtherWord is the bin of a word that has none of its own.
func (d *Distribution) OtherWord() int { return len(d.Words) }

// OfNumber returns the bin of x.
func (d *Distribution) OfNumber(x float32) (bin int) {
	if fraud.IsMissing(x) {
		return d.Bins() - 1
	}
	for _, cut := range d.Cuts {
		if x >= cut {
			bin++
		}
	}
	return bin
}

// OfWord returns the bin of a word, which is missing if it is "".
func (d *Distribution) OfWord(word string) int {
	if word == "" {
		return d.Bins() - 1
	} else if bin := slices.Index(d.Words, word); bin >= 0 {
		return bin
	}
	return d.OtherWord()
}

// Check returns an error unless drift can be measured against d.
func (d *Distribution) Check() error {
	if d == nil || len(d.Shares) != d.Bins() || d.Rows < 1 || slices.Min(d.Shares) < 0 || slices.Max(d.Shares) > 1 {
		return errors.New("a baseline without a share from 0 to 1 for each bin")
	}
	return nil
}

// leastShare keeps an empty bin from making the drift infinite. With it, a value that training
// never saw gives a drift of 0.25 at about 6% of the rows.
const leastShare = 0.001

// Drift is the population stability index, Σ (p − q) ln(p/q), of counts by bin that are worth so
// many rows. Two samples of one population, of n and m rows in k bins, give (k − 1)(1/n + 1/m)
// on average, so that is taken off.
func (d *Distribution) Drift(counts []float64, rows float64) float64 {
	var total, index, filled float64
	for _, count := range counts {
		total += count
	}
	for bin, share := range d.Shares {
		p, q := max(counts[bin]/total, leastShare), max(float64(share), leastShare)
		if index += (p - q) * math.Log(p/q); max(p, q) > leastShare {
			filled++
		}
	}
	return max(index-(filled-1)*(1/rows+1/float64(d.Rows)), 0)
}
