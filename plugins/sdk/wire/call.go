package wire

import (
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

// call is one caller's batch. The batcher's lock guards it, and with it the caller's
// buffers. Only a call that succeeded is used again, as hops may still point to any other.
type call struct {
	rows fraud.Rows
	out  fraud.Scores
	// The first sent rows have left, and answered of them are back.
	sent, answered int
	// The timeout starts anew each time that stride more rows are back.
	stride int
	// grace is what a probe has beyond the timeout.
	grace time.Duration
	// unusable says that some of the scores may be no probabilities.
	unusable bool
	// over says that the caller has its outcome, and its buffers back.
	over bool

	since   time.Time
	timer   *time.Timer
	outcome chan error
	next    *call
}

func newCall() *call {
	c := &call{timer: time.NewTimer(time.Hour), outcome: make(chan error, 1)}
	c.timer.Stop()
	return c
}

// end gives the caller its outcome, unless it has one.
func (c *call) end(err error) {
	if !c.over {
		c.over, c.rows, c.out = true, fraud.Rows{}, fraud.Scores{}
		c.outcome <- err
	}
}

// queue holds the calls of one kind that have rows to send.
type queue struct {
	head, tail *call
	// flying counts the hops that carry rows from here.
	flying int
}

func (q *queue) push(c *call) {
	if q.head == nil {
		q.head = c
	} else {
		q.tail.next = c
	}
	q.tail, c.next = c, nil
}

// first returns the first call that is not over, or nil.
func (q *queue) first() *call {
	for q.head != nil && q.head.over {
		q.pop()
	}
	return q.head
}

func (q *queue) pop() { q.head = q.head.next }

// fail ends every call that waits.
func (q *queue) fail(err error) {
	for c := q.first(); c != nil; c = q.first() {
		c.end(err)
	}
}
