package feature

import (
	"maps"
	"math"

	"github.com/fraudd/fraudd/core/formula"
	"github.com/fraudd/fraudd/core/fraud"
)

// ages is the state behind an [agePlan].
type ages struct {
	agePlan
	runs map[key]run
	expiry
}

// A run is a key's latest payments, with no gap as long as the window between any two.
type run struct {
	first, last micros
	// openers counts, up to two, those with the first time that have been folded since any restore.
	openers uint8
}

func (a *ages) fold(b *Batch, mode mode) {
	out := b.Columns[a.column].Numbers
	for i, k := range b.keys[a.selector] {
		if k == noKey {
			out[i] = fraud.Missing()
			continue
		}
		t, age := b.times[i], math.NaN()
		r, known := a.runs[k]
		joins := b.joins(a.selector, i)
		switch {
		case !known || t-r.last >= a.span:
			r = run{t, t, 1}
		case t > r.first:
			age, r.last = seconds(t-r.first), max(r.last, t)
		case t == r.first:
			if alone := mode == peeking && joins && r.openers < 2; !alone {
				age, r.openers = 0, min(r.openers+1, 2)
			}
		case r.first-t < a.span:
			r.first, r.openers = t, 1
		}
		if out[i] = formula.Narrow(a.read(age)); mode != peeking && joins {
			a.runs[k] = r
		}
	}
}

func (a *ages) sweep(clock micros) {
	if cutoff, due := a.due(clock); due {
		maps.DeleteFunc(a.runs, func(_ key, r run) bool { return r.last <= cutoff })
	}
}
