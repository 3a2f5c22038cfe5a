package rulelearner

import (
	"math"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
)

// search looks for the one rule that adds most to some others.
type search struct {
	*evidence
	round
	// taken is the rows on which the others fire, and banked is their stake.
	taken  []bool
	banked stake
	// unmet has a bit for each condition of the rule in hand that a row fails, and one
	// more if the row is taken.
	unmet []uint16
}

func newSearch(e *evidence, others []fraud.Rule, r round) *search {
	s := &search{evidence: e, round: r, taken: make([]bool, e.rows.N), unmet: make([]uint16, e.rows.N)}
	for i := range s.taken {
		s.taken[i] = slices.ContainsFunc(others, func(r fraud.Rule) bool { return len(r.When) > 0 && r.Fires(e.rows.Row(i)) })
		if s.taken[i] {
			s.banked = s.banked.plus(e.stakes[i])
		}
	}
	return s
}

// worth judges all the rules, if the one in hand wins so much more. It is Fβ corrected
// for chance, (F − F₀)/(1 − F₀), where F₀ is that of flagging as many rows at random.
// Where fraud is rare that is Fβ, and where it is common, flagging every row is worth 0.
func (s *search) worth(won stake) float64 {
	all := s.banked.plus(won)
	frauds, flagged, b2 := s.total.caught, all.caught+all.alarms, s.beta*s.beta
	byChance := flagged * frauds / (frauds + s.total.alarms)
	return (all.caught - byChance) / ((b2*frauds+flagged)/(1+b2) - byChance)
}

// won returns the stake of the rows that a rule adds. One with no conditions adds none.
func (s *search) won(when []fraud.Condition) (won stake) {
	for i, taken := range s.taken {
		if len(when) > 0 && !taken && (fraud.Rule{When: when}).Fires(s.rows.Row(i)) {
			won = won.plus(s.stakes[i])
		}
	}
	return won
}

// best takes conditions from a draft one by one, always the one that is missed least, and
// returns the best rule on the way that beats chance, or the present one, or none. If the
// round extends, each rule on the way is also tried with one more condition.
func (s *search) best(d draft, present []fraud.Condition, longest int) []fraud.Condition {
	// A condition has to earn more than a cut can gain by chance.
	price := max(0.005, 1/s.frauds)
	var best []fraud.Condition
	highest := s.worth(stake{})
	consider := func(when []fraud.Condition, worth float64) {
		if net := worth - price*float64(len(when)); net > highest && len(when) <= longest && s.beatsChance(when) {
			best, highest = when, net
		}
	}
	consider(present, s.worth(s.won(present)))

	visit := func(when []fraud.Condition, worth float64) {
		consider(when, worth)
		if !s.extends || len(when) >= longest {
			return
		}
		if c, ok := s.addition(when); ok {
			longer := append(slices.Clone(when), c)
			consider(longer, s.polish(longer))
		}
	}

	when := slices.Clone(d)
	visit(when, s.polish(when))
	for len(when) > 1 {
		var shorter draft
		most := math.Inf(-1)
		for k := range slices.Backward(when) {
			without := slices.Delete(slices.Clone(when), k, k+1)
			if worth := s.polish(without); worth > most {
				shorter, most = without, worth
			}
		}
		when = shorter
		visit(when, most)
	}
	return best
}

// addition returns the new condition that would do a rule most good, if any would.
func (s *search) addition(when []fraud.Condition) (best fraud.Condition, ok bool) {
	s.mark(when)
	var inside []int32
	for i, unmet := range s.unmet {
		if unmet == 0 {
			inside = append(inside, int32(i))
		}
	}
	highest := s.worth(s.won(when))
	for column := range s.rows.Width {
		entries := s.rising(column, inside)
		for _, above := range []bool{false, true} {
			if above {
				slices.Reverse(entries)
			}
			if slices.ContainsFunc(when, func(c fraud.Condition) bool { return c.Column == column && c.Above == above }) {
				continue
			}
			if g := s.bestGap(entries, 0); g.worth > highest {
				best, highest, ok = fraud.Condition{Column: column, Above: above, Cut: g.outside}, g.worth, true
			}
		}
	}
	return best, ok
}

// polish moves each cut to its best place with the others held, and returns the rule's worth.
func (s *search) polish(when []fraud.Condition) (worth float64) {
	const passes = 2
	s.mark(when)
	for range passes {
		for k, c := range slices.Backward(when) {
			if when[k].Cut = s.bestCut(k, c); when[k] != c {
				s.toggle(k, c)
				s.toggle(k, when[k])
			}
		}
	}
	var won stake
	for i, unmet := range s.unmet {
		if unmet == 0 {
			won = won.plus(s.stakes[i])
		}
	}
	return s.worth(won)
}

// mark takes a rule in hand.
func (s *search) mark(when []fraud.Condition) {
	for i, taken := range s.taken {
		if s.unmet[i] = 1<<len(when) - 1; taken {
			s.unmet[i] = 1<<(len(when)+1) - 1
		}
	}
	for k, c := range when {
		s.toggle(k, c)
	}
}

// toggle flips bit k of the rows that meet a condition.
func (s *search) toggle(k int, c fraud.Condition) {
	for _, e := range s.strictestFirst(c) {
		if !c.Holds(e.value) {
			break
		}
		s.unmet[e.row] ^= 1 << k
	}
}

// bestCut returns the best cut for condition k.
func (s *search) bestCut(k int, c fraud.Condition) float32 {
	g := s.bestGap(s.strictestFirst(c), ^uint16(1<<k))
	if math.IsInf(g.worth, -1) {
		return c.Cut
	}
	return s.between(c.Column, g.inside, g.outside)
}

// gap is a place for a cut, between the last value that it lets in and the first that it does not.
type gap struct {
	inside, outside float32
	worth           float64
}

// bestGap tries every gap between entries, from the strictest on. It passes over the rows
// that fail any of the conditions in the mask others.
func (s *search) bestGap(entries []entry, others uint16) gap {
	var won stake
	var previous float32
	best := gap{worth: math.Inf(-1)}
	for i, e := range entries {
		// The last entry closes the last gap, even if another condition rules it out.
		if s.unmet[e.row]&others != 0 && i < len(entries)-1 {
			continue
		}
		if won != (stake{}) && e.value != previous {
			if worth := s.worth(won); worth > best.worth {
				best = gap{previous, e.value, worth}
			}
			if s.worth(stake{s.total.caught - s.banked.caught, won.alarms}) < best.worth {
				break // not even every fraud that is left would make up for the alarms
			}
		}
		won, previous = won.plus(s.stakes[e.row]), e.value
	}
	return best
}
