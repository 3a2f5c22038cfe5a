package scoring

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fraudd/fraudd/core/fraud"
)

// walk takes one batch through an ensemble's chain. Its memory is reused.
type walk struct {
	*Scorer
	out    fraud.Scores
	routes []*Route

	// open holds the batch's index of each row that no gate has cleared. rows, and the
	// answers of the stages that were asked, have one entry for each of those.
	open    []int
	rows    fraud.Rows
	answers []answer
	// troubled says that some stage failed, for some row.
	troubled bool

	kept         []int
	left, inputs fraud.Rows
	settled      fraud.Scores
	asking       sync.WaitGroup
}

// answer is what one stage said. A pre-filter's scores are calibrated once past its gate.
type answer struct {
	asked  bool
	scores fraud.Scores
	routes []*Route
	err    error
	room   fraud.Rows
}

// walkRows is the most rows in one walk: enough that what a gate leaves of them still
// fills a call.
const walkRows = 1 << 14

// walk fills out and routes. It fails only if every stage does. A large batch goes in
// pieces, so that the host works on one while the plugins score others.
func (s *Scorer) walk(ctx context.Context, rows fraud.Rows, out fraud.Scores, routes []*Route) error {
	if rows.N <= walkRows {
		return s.walkPiece(ctx, rows, out, routes)
	}
	var pieces errgroup.Group
	pieces.SetLimit(3) // they take turns within one timeout, so more would harm a slow plugin
	for from := 0; from < rows.N; from += walkRows {
		to := min(from+walkRows, rows.N)
		pieces.Go(func() error { return s.walkPiece(ctx, rows.Slice(from, to), out.Slice(from, to), routes[from:to]) })
	}
	return pieces.Wait()
}

func (s *Scorer) walkPiece(ctx context.Context, rows fraud.Rows, out fraud.Scores, routes []*Route) error {
	w := s.chain.walks.Get().(*walk)
	defer w.release()
	w.rows, w.out, w.routes, w.open = rows, out, routes, resized(w.open, rows.N)
	for i := range w.open {
		w.open[i] = i
	}
	for k := range s.chain.Gates {
		w.ask(ctx, k)
		if w.gate(ctx, k); len(w.open) == 0 {
			return nil
		}
	}
	w.ask(ctx, len(s.chain.Gates))
	return w.blend(ctx)
}

func (w *walk) release() {
	worthKeeping := len(w.routes)*(w.blank.Width+w.blank.TextWidth) <= 1<<20 // values; very wide rows must not pin their memory
	w.rows, w.out, w.routes, w.troubled = fraud.Rows{}, fraud.Scores{}, nil, false
	for k := range w.answers {
		w.answers[k].asked, w.answers[k].err = false, nil
	}
	if worthKeeping {
		w.chain.walks.Put(w)
	}
}

// ask has the stages of a round score the open rows, side by side.
func (w *walk) ask(ctx context.Context, round int) {
	stages := w.chain.rounds[round]
	if len(stages) == 0 {
		return
	}
	for _, k := range stages[1:] {
		w.asking.Go(func() { w.askStage(ctx, k) })
	}
	w.askStage(ctx, stages[0])
	w.asking.Wait()
	for _, k := range stages {
		a := &w.answers[k]
		w.troubled = w.troubled || a.err != nil || w.chain.stages[k].chain != nil && whole(a.routes) != nil
	}
}

func (w *walk) askStage(ctx context.Context, k int) {
	st, a, n := w.chain.stages[k], &w.answers[k], len(w.open)
	defer st.done.add(n, time.Now())
	a.asked, a.scores, a.routes = true, resizedScores(a.scores, n, len(st.Classes)), resized(a.routes, n)
	a.err = st.raw(ctx, st.of(w.rows, &a.room), a.scores, a.routes)
	if a.err == nil && k >= len(w.chain.Gates) {
		st.Calibrate(a.scores)
	}
}

// gate settles the open rows that pre-filter k clears.
func (w *walk) gate(ctx context.Context, k int) {
	gate, a := w.chain.Gates[k], &w.answers[k]
	if a.err != nil {
		return
	}
	w.kept, w.settled = w.kept[:0], resizedScores(w.settled, len(w.open), len(w.Classes))
	RecastAll(w.settled, a.scores)
	for i, row := range w.open {
		if gate.Clears(w.settled.Row(i)) && !w.heldBack(k, i) {
			w.routes[row] = w.route(i, k)
		} else {
			w.kept = append(w.kept, i)
		}
	}
	if watcher := w.chain.stages[k].watcherOf(ctx); watcher != nil {
		watcher.Cleared(len(w.open) - len(w.kept))
	}
	w.settle(gate.Calibration) // the rows that go on get their scores anew
	w.keep()
	w.chain.stages[k].Calibrate(a.scores)
}

// settle calibrates the settled scores, and makes them those of the open rows.
func (w *walk) settle(calibration Calibration) {
	if calibration.Apply(w.settled); len(w.open) == len(w.routes) {
		copy(w.out.P, w.settled.P)
		return
	}
	for i, row := range w.open {
		copy(w.out.Row(row), w.settled.Row(i))
	}
}

// heldBack reports whether open row i must go on although gate k would clear it.
func (w *walk) heldBack(k, i int) bool {
	for _, m := range w.chain.rounds[0] {
		st, a := w.chain.stages[m], &w.answers[m]
		if st.always && (a.err != nil || a.routes[i].Doubtful || st.Thresholds.Flags(a.scores.Row(i))) {
			return true
		}
	}
	return w.answers[k].routes[i].Doubtful
}

// keep narrows the open rows to those in kept.
func (w *walk) keep() {
	left := w.left.Slice(0, 0)
	left.N, left.Width, left.TextWidth = len(w.kept), w.rows.Width, w.rows.TextWidth
	for to, from := range w.kept {
		// If rows is already in this memory, each row moves down onto one that is spent.
		left.Numbers, left.Texts = append(left.Numbers, w.rows.Row(from)...), append(left.Texts, w.rows.TextRow(from)...)
		w.open[to] = w.open[from]
	}
	w.rows, w.left, w.open = left, left, w.open[:left.N]
	for k := range w.answers {
		if a := &w.answers[k]; a.asked {
			for to, from := range w.kept {
				copy(a.scores.Row(to), a.scores.Row(from))
				a.routes[to] = a.routes[from]
			}
			a.scores, a.routes = a.scores.Slice(0, left.N), a.routes[:left.N]
		}
	}
}

// blend settles the open rows from what the stages said.
func (w *walk) blend(ctx context.Context) error {
	c, n := w.chain, len(w.open)
	if !slices.ContainsFunc(w.answers, func(a answer) bool { return a.err == nil }) {
		return w.failure()
	}
	width := len(c.stages) * (len(w.Classes) - 1)
	w.inputs = fraud.Rows{N: n, Width: width, Numbers: resized(w.inputs.Numbers, n*width)}
	calibration := c.Passed
	for k, a := range w.answers {
		if a.err != nil && c.stages[k].round < len(c.Gates) {
			calibration = w.calibration // a gate was shut, so these are rows of every kind
		}
		for i := range n {
			PutStage(w.inputs.Row(i), k, len(c.stages), a.of(i))
		}
	}

	w.settled = resizedScores(w.settled, n, len(w.Classes))
	start := time.Now()
	err := w.call(ctx, w.inputs, w.settled)
	c.blending.add(n, start)
	if err != nil {
		w.settleUnblended(err)
		return nil
	}
	w.settle(calibration)
	for i, row := range w.open {
		w.routes[row] = w.route(i, len(c.Gates))
	}
	return nil
}

// of returns the probabilities of open row i, or nil if the stage failed.
func (a *answer) of(i int) []float32 {
	if a.err != nil {
		return nil
	}
	return a.scores.Row(i)
}

// settleUnblended gives each open row the highest score that a stage gave it.
func (w *walk) settleUnblended(err error) {
	for i, row := range w.open {
		route, highest := *w.route(i, len(w.chain.Gates)), float32(-1)
		for k, a := range w.answers {
			if a.err == nil && a.scores.Fraud(i) > highest {
				route.Stage, highest = w.chain.stages[k].Name, a.scores.Fraud(i)
				recast(w.out.Row(row), a.scores.Row(i))
			}
		}
		route.lose(err, w.Name)
		route.Doubtful, w.routes[row] = true, &route
	}
}

// route returns that of open row i, which has passed so many gates.
func (w *walk) route(i, passed int) *Route {
	if !w.troubled {
		return w.chain.exits[passed]
	}
	route := *w.chain.exits[passed]
	for k, a := range w.answers {
		needed := k >= len(w.chain.Gates) || w.chain.Gates[k].Vital
		switch {
		case !a.asked:
		case a.err != nil:
			route.lose(a.err, w.chain.stages[k].lostIn(a.err)...)
			route.Doubtful = route.Doubtful || needed
		default:
			route.lose(a.routes[i].Err, a.routes[i].Lost...)
			route.Doubtful = route.Doubtful || needed && a.routes[i].Doubtful
		}
	}
	return &route
}

// failure is the error of a walk in which every stage failed.
func (w *walk) failure() error {
	var errs []error
	for _, a := range w.answers {
		errs = append(errs, a.err)
	}
	return &Failure{Degraded: w.route(0, 0).Lost, Err: errors.Join(errs...)}
}

// resized returns n values that mean nothing yet, in the memory of old if they fit.
func resized[T any](old []T, n int) []T { return slices.Grow(old[:0], n)[:n] }

func resizedScores(old fraud.Scores, n, classes int) fraud.Scores {
	return fraud.Scores{P: resized(old.P, n*classes), Classes: classes}
}
