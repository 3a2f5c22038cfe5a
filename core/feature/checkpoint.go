package feature

import (
	"bytes"
	"encoding/gob"
	"slices"
	"time"
)

// Checkpoint is the part of an engine's state that outlasts [Set.Reach], and so cannot be had
// again from recent payments.
type Checkpoint struct {
	// Latest is the time of the latest payment that it covers.
	Latest time.Time
	// Runs holds, for each window, the key and the first and last time of every run.
	Runs map[string][]byte
}

const runBytes = 3 * 8

// Checkpoint copies the engine's long memory.
func (e *Engine) Checkpoint() *Checkpoint {
	c := &Checkpoint{Latest: time.UnixMicro(e.latest).UTC(), Runs: make(map[string][]byte)}
	for _, a := range e.ages {
		packed := make([]byte, 0, runBytes*len(a.runs))
		for k, r := range a.runs {
			for _, word := range [...]uint64{uint64(k), uint64(r.first), uint64(r.last)} {
				packed = bytesOrder.AppendUint64(packed, word)
			}
		}
		c.Runs[a.id] = packed
	}
	return c
}

// Marshal returns what [Engine.Restore] takes.
func (c *Checkpoint) Marshal() ([]byte, error) {
	var out bytes.Buffer
	err := gob.NewEncoder(&out).Encode(c)
	return out.Bytes(), err
}

func unmarshalCheckpoint(saved []byte) (c Checkpoint, err error) {
	c.Runs = make(map[string][]byte) // or gob would make room for as many as a damaged count claims
	if len(saved) > 0 {
		err = gob.NewDecoder(bytes.NewReader(saved)).Decode(&c)
	}
	return c, err
}

// Covers reports whether a saved checkpoint has seen payments from a time on. If so, it knows
// too little to take in one from that time.
func Covers(saved []byte, t time.Time) (bool, error) {
	c, err := unmarshalCheckpoint(saved)
	return len(saved) > 0 && !c.Latest.Before(t), err
}

// Restore gives a new engine its long memory back. It returns the time from which payments
// must then be recalled, where now is that of the recent ones. That is zero, for all of them,
// if the checkpoint is empty or lacks a window.
func (e *Engine) Restore(saved []byte, now time.Time) (from time.Time, err error) {
	c, err := unmarshalCheckpoint(saved)
	whole := !now.IsZero()
	for _, a := range e.ages {
		runs, ok := c.Runs[a.id]
		for r := range slices.Chunk(runs[:len(runs)/runBytes*runBytes], runBytes) {
			a.runs[key(bytesOrder.Uint64(r))] = run{first: micros(bytesOrder.Uint64(r[8:])), last: micros(bytesOrder.Uint64(r[16:]))}
		}
		whole = whole && ok
	}
	if err != nil || !whole {
		return time.Time{}, err
	}
	e.swept = now.UnixMicro()
	if from = now.Add(-e.set.Reach()); len(e.ages) > 0 && c.Latest.Before(from) {
		from = c.Latest
	}
	return from.Add(-time.Duration(grace) * time.Microsecond), nil
}
