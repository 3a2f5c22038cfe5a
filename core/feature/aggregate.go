package feature

import (
	"math"
	"time"
)

// count is the number of payments.
func count(w window, _ time.Duration) fold { return &countFold{perKey: newPerKey[int](w)} }

type countFold struct {
	perKey[int]
	// All keys share one queue, which is read in order and so stays in the cache.
	counted queue[mark]
}

// A mark says when a key was paid.
type mark struct {
	at   micros
	slot int
}

func (f *countFold) advance(now micros) {
	for ; f.counted.len() > 0 && f.counted.items()[0].at <= now-f.span; f.counted.pop() {
		f.states[f.counted.items()[0].slot]--
	}
}

func (f *countFold) pay(slot int, p *payment) float64 {
	n := f.states[slot]
	if f.of.in(p.Transaction) {
		f.counted.push(mark{p.at, slot})
		f.states[slot]++
	}
	return float64(n)
}

// sinceFirst is the seconds since the key's first payment, or NaN. A key that is
// quiet for a whole span starts again.
func sinceFirst(w window, _ time.Duration) fold { return &sinceFirstFold{newPerKey[run](w)} }

type sinceFirstFold struct{ perKey[run] }

type run struct {
	first, last micros
	begun       bool
}

func (f *sinceFirstFold) pay(slot int, p *payment) float64 {
	r := &f.states[slot]
	first, seconds := p.at, math.NaN()
	if r.begun && r.last > p.at-f.span {
		first, seconds = r.first, float64(p.at-r.first)/1e6
	}
	if f.of.in(p.Transaction) {
		*r = run{first: first, last: p.at, begun: true}
	}
	return seconds
}

// mean is the mean amount, or NaN.
func mean(w window, _ time.Duration) fold { return &meanFold{newPerKey[slidingSum[scalar]](w)} }

type meanFold struct{ perKey[slidingSum[scalar]] }

type scalar float64

func (a scalar) plus(b scalar) scalar { return a + b }

func (f *meanFold) pay(slot int, p *payment) float64 {
	amounts := &f.states[slot]
	sum, n := amounts.after(p.at - f.span)
	if f.of.in(p.Transaction) {
		amounts.add(p.at, scalar(p.Amount))
	}
	return float64(sum) / float64(n)
}
