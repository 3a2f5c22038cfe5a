package feature

import (
	"encoding/binary"
	"math"

	"github.com/fraudd/fraudd/core/fraud"
)

// sweepsPerReach trades the work of sweeping against how long a dead key stays.
const sweepsPerReach = 8

// A group is the windows that are by the same fields. They share one look-up of
// the key, which gives the slot where each keeps that key's state.
type group struct {
	by      []field
	members []member
	reach   micros // the longest among the members

	slots    map[string]int
	lastPaid []micros // by slot
	free     []int
	sweepAt  micros
	key      []byte // scratch
}

type member struct {
	fold
	reading int
}

func newGroup(by []field) *group {
	return &group{by: by, slots: map[string]int{}, sweepAt: math.MinInt64}
}

func (g *group) add(f fold, reading int) {
	g.members = append(g.members, member{f, reading})
	g.reach = max(g.reach, f.reach())
}

func (g *group) pay(p *payment, r *readings) {
	for _, m := range g.members {
		m.advance(p.at) // before the sweep, so that nothing refers to a freed slot
	}
	if p.at >= g.sweepAt {
		g.sweep(p.at)
	}
	if !g.setKey(p.Transaction) {
		for _, m := range g.members {
			r[m.reading] = math.NaN()
		}
		return
	}
	slot, known := g.slots[string(g.key)]
	if !known {
		slot = g.claim()
	}
	g.lastPaid[slot] = p.at
	for _, m := range g.members {
		r[m.reading] = m.pay(slot, p)
	}
}

// setKey reports whether tx has a key. Each part follows its length, so that
// ("ab", "c") is not ("a", "bc").
func (g *group) setKey(tx *fraud.Transaction) bool {
	g.key = g.key[:0]
	for _, f := range g.by {
		part := f.text(tx)
		if part == "" {
			return false
		}
		g.key = append(binary.AppendUvarint(g.key, uint64(len(part))), part...)
	}
	return true
}

// claim gives the current key an empty slot.
func (g *group) claim() int {
	if len(g.free) == 0 {
		g.lastPaid = append(g.lastPaid, 0)
		g.release(len(g.lastPaid) - 1)
	}
	slot := g.free[len(g.free)-1]
	g.free = g.free[:len(g.free)-1]
	g.slots[string(g.key)] = slot
	return slot
}

func (g *group) release(slot int) {
	for _, m := range g.members {
		m.reset(slot)
	}
	g.free = append(g.free, slot)
}

// sweep frees the keys that no window can see any more, so it changes no reading.
func (g *group) sweep(now micros) {
	for key, slot := range g.slots {
		if g.lastPaid[slot] <= now-g.reach {
			delete(g.slots, key)
			g.release(slot)
		}
	}
	g.sweepAt = now + g.reach/sweepsPerReach
}
