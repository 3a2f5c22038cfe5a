package feature

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

// A prior is made-up history: weight payments with the given fraud rate.
type prior struct{ rate, weight float64 }

// fraudRate is the share of frauds among the settled payments, or NaN. A payment
// is settled by its label, or as legitimate by the label delay. The window is
// longer by that delay, so that a full span of it is always settled.
func fraudRate(w window, labelDelay time.Duration) fold {
	f := &fraudRateFold{perKey: newPerKey[tally](w), prior: w.prior, delay: labelDelay.Microseconds()}
	f.span += f.delay
	return f
}

type fraudRateFold struct {
	perKey[tally]
	prior prior
	delay micros
	// outcomes holds every key's payments. The delay has passed for the first due.
	outcomes queue[outcome]
	due      int
}

type outcome struct {
	mark
	seq     uint64
	verdict verdict
}

type verdict uint8

const (
	pending verdict = iota
	honest
	fraudulent
	numVerdicts
)

// A tally counts one key's payments by verdict.
type tally [numVerdicts]int32

func (f *fraudRateFold) advance(now micros) {
	for all := f.outcomes.items(); f.due < len(all) && all[f.due].at <= now-f.delay; f.due++ {
		if o := &all[f.due]; o.verdict == pending {
			f.judge(o, honest)
		}
	}
	for ; f.due > 0 && f.outcomes.items()[0].at <= now-f.span; f.due-- {
		o := f.outcomes.items()[0]
		f.states[o.slot][o.verdict]--
		f.outcomes.pop()
	}
}

func (f *fraudRateFold) pay(slot int, p *payment) float64 {
	t := &f.states[slot]
	if f.of.in(p.Transaction) {
		f.outcomes.push(outcome{mark{p.at, slot}, p.seq, pending})
		t[pending]++
	}
	settled := t[honest] + t[fraudulent]
	if settled == 0 {
		return math.NaN()
	}
	return (float64(t[fraudulent]) + f.prior.rate*f.prior.weight) / (float64(settled) + f.prior.weight)
}

func (f *fraudRateFold) label(seq uint64, label fraud.Decision) {
	all := f.outcomes.items()
	i, found := slices.BinarySearchFunc(all, seq, func(o outcome, seq uint64) int { return cmp.Compare(o.seq, seq) })
	switch {
	case !found: // it had no key, or has left the window
	case label == fraud.Fraudulent:
		f.judge(&all[i], fraudulent)
	default:
		f.judge(&all[i], honest)
	}
}

func (f *fraudRateFold) judge(o *outcome, v verdict) {
	t := &f.states[o.slot]
	t[o.verdict]--
	t[v]++
	o.verdict = v
}
