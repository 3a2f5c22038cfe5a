package scoring

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fraudd/fraudd/core/metric"
)

// Baseline is what a model's inputs and scores looked like in training. It has no part in scoring.
type Baseline struct {
	Inputs map[string]*metric.Distribution `json:"inputs"`
	// Score is nil for a plain classifier.
	Score *metric.Distribution `json:"score,omitempty"`
}

// Check returns an error unless drift can be measured against the baseline.
func (b *Baseline) Check() error {
	var err error
	if b.Score != nil {
		err = b.Score.Check()
	}
	for _, d := range b.Inputs {
		err = cmp.Or(err, d.Check())
	}
	return err
}

const (
	// A window is two spans, and a span ends once it has lasted for spanTime and has enough rows.
	spanTime = 30 * time.Minute
	// staleAfter is how long a window outlasts its latest row.
	staleAfter = 24 * time.Hour
	// Each thinAfter rows of a span widen the steps between those that are sampled, up to widestStep.
	thinAfter  = 4096
	widestStep = 256
)

// Window counts a scorer's recent rows by the bins of its baseline. It is safe for concurrent use.
type Window struct {
	inputs []binning
	score  *metric.Distribution
	// seen is the current span's weight, for reading without the lock.
	seen atomic.Int64

	mu               sync.Mutex
	earlier, current span
	began, latest    time.Time
}

// A binning finds the bin of one input in encoded rows.
type binning struct {
	*metric.Distribution
	slot *slot
	// from is its first index in a span's counts.
	from int
}

// A span weights each sampled row by the number that it stands for.
type span struct {
	// counts has the bins of the score, and then those of each input.
	counts          []float64
	weight, squares float64
}

// rows is the size of an unweighted sample that would be as precise.
func (s *span) rows() float64 { return s.weight * s.weight / max(s.squares, 1) }

// NewWindow returns an empty one, or nil if the scorer has no baseline.
func (s *Scorer) NewWindow() *Window {
	if s.Baseline == nil {
		return nil
	}
	w, bins := &Window{score: s.Baseline.Score}, 0
	if w.score != nil {
		bins = w.score.Bins()
	}
	for i := range s.slots {
		if d := s.Baseline.Inputs[s.slots[i].Name]; d != nil {
			w.inputs, bins = append(w.inputs, binning{d, &s.slots[i], bins}), bins+d.Bins()
		}
	}
	w.earlier.counts, w.current.counts = make([]float64, bins), make([]float64, bins)
	return w
}

// Add counts a sample of a scored batch, whose scorer takes the same rows as the window's. A busy
// scorer's batch mostly has no row in the sample, and then takes no lock.
func (w *Window) Add(b *Batch) {
	first, step := w.stride(b)
	if first >= b.Len() {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.turn(time.Now()); w.current.weight == 0 {
		w.seen.Store(0)
		first, step = w.stride(b)
	}
	s, weight := &w.current, float64(step)
	for row := first; row < b.Len(); row += step {
		s.weight, s.squares = s.weight+weight, s.squares+weight*weight
		for i := range w.inputs {
			s.counts[w.inputs[i].from+w.inputs[i].bin(b, row)] += weight
		}
		if w.score != nil && b.routes[row].Err == nil {
			s.counts[w.score.OfNumber(b.scores.Fraud(row))] += weight
		}
	}
	w.seen.Store(int64(s.weight))
}

// stride chooses a batch's rows for the sample, each with the same chance.
func (w *Window) stride(b *Batch) (first, step int) {
	step = min(1+(int(w.seen.Load())+b.Len())/thinAfter, widestStep)
	return rand.IntN(step), step
}

// turn starts a new span if one is due.
func (w *Window) turn(now time.Time) {
	next := func() {
		clear(w.earlier.counts)
		w.earlier, w.current, w.began = w.current, span{counts: w.earlier.counts}, now
	}
	if now.Sub(w.latest) > staleAfter {
		next()
		next()
	} else if now.Sub(w.began) >= spanTime && w.current.rows() >= metric.DriftRows {
		next()
	}
	w.latest = now
}

func (in *binning) bin(b *Batch, row int) int {
	s := in.slot
	if !s.takesText() {
		return in.OfNumber(b.rows.At(row, s.at))
	}
	if s.isUnknown(&b.rows, row) {
		return in.OtherWord()
	}
	return in.OfWord(s.text(b.rows, row))
}

// Drift is how far a value has moved from training, beside how far it usually does.
type Drift struct {
	// Input is "" for the score.
	Input        string
	Index, Usual float64
}

// Drifts returns what the window's rows are worth, and if that is enough, the drift of each value.
func (w *Window) Drifts() (rows float64, drifts []Drift) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.latest) > staleAfter {
		return 0, nil
	}
	both := span{slices.Clone(w.earlier.counts), w.earlier.weight + w.current.weight, w.earlier.squares + w.current.squares}
	for i, count := range w.current.counts {
		both.counts[i] += count
	}
	rows = both.rows()
	measure := func(input string, d *metric.Distribution, from int) {
		var weight float64 // which for the score leaves out the rows that lost a scorer
		counts := both.counts[from:][:d.Bins()]
		for _, count := range counts {
			weight += count
		}
		if worth := rows * (weight / both.weight); worth >= metric.DriftRows {
			drifts = append(drifts, Drift{input, d.Drift(counts, worth), float64(d.Usual)})
		}
	}
	for _, in := range w.inputs {
		measure(in.slot.Name, in.Distribution, in.from)
	}
	if w.score != nil {
		measure("", w.score, 0)
	}
	return rows, drifts
}
