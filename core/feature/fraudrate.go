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
	f := &fraudRateFold{perKey: newPerKey[outcomes](w), prior: w.prior, delay: labelDelay.Microseconds()}
	f.span += f.delay
	return f
}

type fraudRateFold struct {
	perKey[outcomes]
	prior prior
	delay micros
}

func (f *fraudRateFold) pay(slot int, p *payment) float64 {
	o := &f.states[slot]
	o.settle(p.at - f.delay)
	o.expire(p.at - f.span)
	if f.of.in(p.Transaction) {
		o.add(p.seq, p.at)
	}
	settled := o.tally[honest] + o.tally[fraudulent]
	if settled == 0 {
		return math.NaN()
	}
	return (float64(o.tally[fraudulent]) + f.prior.rate*f.prior.weight) / (float64(settled) + f.prior.weight)
}

func (f *fraudRateFold) label(slot int, seq uint64, label fraud.Decision) {
	o := &f.states[slot]
	i, found := slices.BinarySearchFunc(o.items(), seq, func(x outcome, seq uint64) int { return cmp.Compare(x.seq, seq) })
	switch {
	case !found: // it has left the window
	case label == fraud.Fraudulent:
		o.set(i, fraudulent)
	default:
		o.set(i, honest)
	}
}

type verdict uint8

const (
	pending verdict = iota
	honest
	fraudulent
	numVerdicts
)

type outcome struct {
	seq     uint64
	at      micros
	verdict verdict
}

// outcomes are one key's payments, with a tally of their verdicts.
type outcomes struct {
	queue[outcome]
	tally [numVerdicts]int
	// due counts the payments, from the oldest, whose label delay has passed.
	due int
}

func (o *outcomes) add(seq uint64, at micros) {
	o.push(outcome{seq, at, pending})
	o.tally[pending]++
}

func (o *outcomes) set(i int, v verdict) {
	x := &o.items()[i]
	o.tally[x.verdict]--
	o.tally[v]++
	x.verdict = v
}

// settle takes the pending payments made by the given time to be honest.
func (o *outcomes) settle(by micros) {
	for all := o.items(); o.due < len(all) && all[o.due].at <= by; o.due++ {
		if all[o.due].verdict == pending {
			o.set(o.due, honest)
		}
	}
}

// expire drops the due payments made by the given time.
func (o *outcomes) expire(by micros) {
	for ; o.due > 0 && o.items()[0].at <= by; o.due-- {
		o.tally[o.items()[0].verdict]--
		o.pop()
	}
}
