package feature

import "slices"

// A queue is first in, first out. At a steady length it stops allocating.
type queue[T any] struct {
	buf  []T
	head int
}

func (q *queue[T]) len() int { return len(q.buf) - q.head }

// items returns the queue from oldest to newest, without copying it.
func (q *queue[T]) items() []T { return q.buf[q.head:] }

func (q *queue[T]) pop() { q.head++ }

func (q *queue[T]) push(x T) {
	switch {
	case len(q.buf) < cap(q.buf):
	case q.head >= len(q.buf)/4: // at most three copies for each pop since the last move
		q.buf, q.head = append(q.buf[:0], q.items()...), 0
	default: // append alone grows a long slice in many small steps
		q.buf = slices.Grow(q.buf, len(q.buf))
	}
	q.buf = append(q.buf, x)
}

type summable[V any] interface{ plus(V) V }

// A slidingSum adds up recent values in amortised constant time. It never
// subtracts, so rounding does not build up and a huge value leaves no trace once
// it has expired.
//
// Each of the oldest `summed` terms holds the sum from itself to the last of
// them. The newer terms hold their own values, and `rest` holds their sum.
type slidingSum[V summable[V]] struct {
	terms  queue[term[V]]
	summed int
	rest   V
}

type term[V any] struct {
	at    micros
	value V
}

func (s *slidingSum[V]) add(at micros, value V) {
	s.terms.push(term[V]{at, value})
	s.rest = s.rest.plus(value)
}

// after drops the values up to the given time, and sums and counts the others.
func (s *slidingSum[V]) after(cutoff micros) (sum V, n int) {
	for s.terms.len() > 0 && s.terms.items()[0].at <= cutoff {
		if s.summed == 0 {
			s.sumBackwards()
		}
		s.terms.pop()
		s.summed--
	}
	if s.summed == 0 {
		return s.rest, s.terms.len()
	}
	return s.terms.items()[0].value.plus(s.rest), s.terms.len()
}

func (s *slidingSum[V]) sumBackwards() {
	terms := s.terms.items()
	for i := len(terms) - 2; i >= 0; i-- {
		terms[i].value = terms[i].value.plus(terms[i+1].value)
	}
	var zero V
	s.summed, s.rest = len(terms), zero
}
