package feature

import (
	"math"
	"time"
)

// count is the number of payments.
func count(w window, _ time.Duration) fold { return &countFold{newPerKey[queue[micros]](w)} }

type countFold struct{ perKey[queue[micros]] }

func (f *countFold) pay(slot int, p *payment) float64 {
	times := &f.states[slot]
	for times.len() > 0 && times.items()[0] <= p.at-f.span {
		times.pop()
	}
	n := times.len()
	if f.of.in(p.Transaction) {
		times.push(p.at)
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
