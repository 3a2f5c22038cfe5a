package feature

import "slices"

// A group is the state behind a [groupPlan].
type group struct {
	*groupPlan
	directory
	// spareView serves the short keys.
	spareView *view

	expiry
	// spentChunks counts those of the history that no key refers to.
	spentChunks int
	visits      []visit
	stride      stride
	// fetched means nothing, but keeps loads from being optimised away.
	fetched byte
}

// A visit is a payment whose windows have yet to be read. If it joined its key's series, that
// goes for the new payments right behind it too.
type visit struct {
	index  int
	joined bool
}

func newGroup(plan *groupPlan, h *history, longFrom int) *group {
	g := &group{groupPlan: plan, directory: newDirectory(h, longFrom), expiry: newExpiry(slices.Max(plan.spans))}
	g.spareView = g.newView()
	g.stride = stride{history: h, edges: make([][longestStride]int32, len(plan.spans)), figures: make([]figures, len(plan.summaries))}
	return g
}

// fold deals with a batch whose rows start at first.
func (g *group) fold(b *Batch, first row, mode mode) {
	g.visits = g.visits[:0]
	for i, k := range b.keys[g.selector] {
		switch r := first + row(i); {
		case k == noKey:
		case mode == peeking || !b.joins(g.selector, i):
			g.visits = append(g.visits, visit{i, false})
		default:
			if before := g.insert(k, r, b.times[i]); before == r || int(before-first) >= b.N {
				g.visits = append(g.visits, visit{i, true})
			}
		}
	}
	if mode != peeking {
		g.label(b, withStep)
	}
	if mode == recalling {
		return
	}
	b.readouts[g.index].reset(b.N, len(g.readings))
	for _, v := range g.visits {
		if v.joined {
			g.read(b, first, v.index)
		} else {
			g.readBeside(b, first, v.index, mode)
		}
	}
}

// insert puts a payment in its place. It returns the row before it, or its own if there is none.
func (g *group) insert(k key, r row, t micros) (before row) {
	g.newest = max(g.newest, t)
	s := g.long[k]
	if s == nil {
		return g.shelve(k, r, t)
	}
	at := g.place(s, t)
	if at < len(s.rows) && s.view != nil && s.view.end > at {
		g.move(s.view, at, t)
	}
	return s.insert(at, r)
}

// read gives a payment its windows, and any new ones right behind it theirs.
func (g *group) read(b *Batch, first row, index int) {
	k := b.keys[g.selector][index]
	s := g.series(k)
	end := len(s.rows) - 1
	for s.rows[end] != first+row(index) {
		end--
	}
	last := end
	for last < len(s.rows) && int(s.rows[last]-first) < b.N {
		last++
	}
	for v := g.viewOf(k, s, end); end < last; end += longestStride {
		b.readouts[g.index].add(g.take(v, end, s.rows[end:min(end+longestStride, last)]), first, g.readings)
	}
}

// readBeside is read for a payment that is not in the series.
func (g *group) readBeside(b *Batch, first row, index int, mode mode) {
	k, t := b.keys[g.selector][index], b.times[index]
	s := g.series(k)
	end, self := g.place(s, t), index
	if b.Variants && b.keys[g.selector][0] == k {
		self = 0
	}
	// Of the payments with its time, it sees none that came after it. One that peeks may be among
	// them, and is then taken to be the last that looks like it.
	for at := end; at > 0 && g.time(s.rows[at-1]) == t; at-- {
		other := s.rows[at-1]
		if mode == peeking && g.alike(other, first+row(self)) && b.joins(g.selector, self) {
			end = at - 1
			break
		}
		if i := int(other - first); mode != peeking {
			if i >= b.N || i < index {
				break
			}
			end--
		}
	}
	b.readouts[g.index].add(g.take(g.viewOf(k, s, end), end, []row{first + row(index)}), first, g.readings)
}

func (g *group) viewOf(k key, s *series, end int) *view {
	v := s.view
	switch {
	case s == &g.spare:
		g.fetched += g.fetch(s.rows)
		v = g.spareView
		v.open(s, end)
	case v == nil:
		v = g.newView()
		v.open(s, end)
		s.view = v
	}
	if g.labelled {
		v.steps = g.steps[k]
	}
	return v
}

// label changes the steps of each key by those of a batch.
func (g *group) label(b *Batch, change func([]step, step) []step) {
	if !g.labelled {
		return
	}
	for i, step := range b.steps {
		index := b.stepOf[i]
		if k := b.keys[g.selector][index]; k != noKey && b.joins(g.selector, index) {
			if s := g.long[k]; s != nil && s.view != nil {
				s.view.forgetAfter(g.steps[k], step.at-1)
			}
			g.steps[k] = change(g.steps[k], step)
		}
	}
}

// sweep frees what no window can see any more, if it is time to.
func (g *group) sweep() {
	if cutoff, due := g.due(g.clock); due {
		g.trim(cutoff)
		g.spentChunks = g.spent(cutoff)
	}
}
