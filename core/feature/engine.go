package feature

import (
	"math"
	"slices"
	"sync"
	"time"
)

// Engine holds the history that a set's windows look back on. Payments and labels may come
// in any order: a payment sees those up to its own time that have come so far, its own batch
// included. It is not safe for concurrent use.
type Engine struct {
	set     *Set
	history *history
	groups  []*group
	ages    []*ages
	// latest is the time of the latest payment, and swept the latest for which old state has gone.
	latest, swept micros
}

// mode says what is done with a batch.
type mode int

const (
	paying mode = iota
	recalling
	peeking
)

// NewEngine returns an engine with no history.
func NewEngine(set *Set) *Engine {
	// Most keys are seldom seen, and a view takes as much memory as some hundred rows.
	return newEngine(set, 256)
}

func newEngine(set *Set, longFrom int) *Engine {
	e := &Engine{set: set, history: newHistory(&set.windows), latest: math.MinInt64 / 2, swept: math.MinInt64 / 2}
	for _, plan := range set.groups {
		e.groups = append(e.groups, newGroup(plan, e.history, longFrom))
	}
	for _, plan := range set.ages {
		e.ages = append(e.ages, &ages{agePlan: plan, runs: make(map[key]run), expiry: newExpiry(plan.span)})
	}
	return e
}

// Adopt has the engine serve another set from now on, if that has the same windows.
func (e *Engine) Adopt(set *Set) (same bool) {
	if !slices.Equal(e.set.planned, set.planned) {
		return false
	}
	for i, g := range e.groups {
		g.groupPlan = set.groups[i]
	}
	for i, a := range e.ages {
		a.agePlan = set.ages[i]
	}
	e.set = set
	return true
}

// Pay adds the payments of a batch to the history, and gives them their features. Each is
// finite or missing.
func (e *Engine) Pay(b *Batch) {
	b.prepare()
	e.fold(b, paying)
	b.finish()
}

// Recall is Pay for payments whose features are not wanted.
func (e *Engine) Recall(b *Batch) {
	b.prepare()
	e.fold(b, recalling)
}

// Peek gives payments the features that they would have had, whether or not they are in the
// history, and keeps nothing of them. Of those with its very time, one may see some that came later.
func (e *Engine) Peek(b *Batch) {
	b.prepare()
	e.fold(b, peeking)
	b.finish()
}

// Relabel takes back the labels of one batch, whose payments are in the history, and applies
// those of another.
func (e *Engine) Relabel(old, fresh *Batch) {
	old.prepare()
	fresh.prepare()
	for _, g := range e.groups {
		g.label(old, withoutStep)
		g.label(fresh, withStep)
	}
}

// Horizon is the time before which a payment may find its windows no longer whole.
func (e *Engine) Horizon() time.Time { return time.UnixMicro(e.swept - grace) }

// worthSharing is the fewest payments for which the groups work side by side.
const worthSharing = 1024

func (e *Engine) fold(b *Batch, mode mode) {
	if b.N == 0 {
		return
	}
	e.sweep()
	if mode == peeking {
		defer e.history.rewind(*e.history)
	} else {
		e.latest = max(e.latest, slices.Max(b.times))
	}
	first := e.history.add(b)
	var working sync.WaitGroup
	do := working.Go
	if b.N < worthSharing {
		do = func(work func()) { work() }
	}
	for _, g := range e.groups {
		do(func() { g.fold(b, first, mode) })
	}
	for _, a := range e.ages {
		do(func() { a.fold(b, mode) })
	}
	working.Wait()
}

func (e *Engine) sweep() {
	e.swept = max(e.swept, e.history.clock)
	spent := len(e.history.latest)
	for _, g := range e.groups {
		g.sweep()
		spent = min(spent, g.spentChunks)
	}
	for _, g := range e.groups {
		g.spentChunks -= spent
	}
	if spent > 0 {
		e.history.drop(spent)
	}
	for _, a := range e.ages {
		a.sweep(e.history.clock)
	}
}
