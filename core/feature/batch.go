package feature

import (
	"math"
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/fraudd/fraudd/core/formula"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
)

// Batch is payments on their way through an engine, which fills in its frame. It is reused.
type Batch struct {
	formula.Frame
	// Variants has each payment that peeks take the place of the first, which it then does not see.
	Variants bool
	set      *Set

	times  []micros
	points []point
	// given holds, by column, the values that payments brought along.
	given [][]givenValue
	// stepOf holds the payment of each step.
	steps  []step
	stepOf []int

	// hashes, keys and codes follow the set's hashed, selectors and codes.
	hashes, keys [][]key
	codes        [][]code
	// readouts follow its groups.
	readouts []readout
}

type givenValue struct {
	index int
	value float32
}

// A key is a hash of the values that a window is by. Checkpoints hold it, so it never changes.
type key uint64

const noKey key = 0

// NewBatch returns an empty batch.
func (s *Set) NewBatch() *Batch {
	return &Batch{
		Frame: formula.Frame{Columns: make([]formula.Values, s.Width())}, set: s, given: make([][]givenValue, s.Width()),
		hashes: make([][]key, len(s.hashed)), keys: make([][]key, len(s.selectors)), codes: make([][]code, len(s.codes)),
		readouts: make([]readout, len(s.groups)),
	}
}

// Reset empties the batch.
func (b *Batch) Reset() {
	b.N, b.times, b.points, b.steps, b.stepOf = 0, b.times[:0], b.points[:0], b.steps[:0], b.stepOf[:0]
	b.Variants = false
	for i, kind := range b.set.kinds {
		b.Columns[i].Resize(kind, 0)
		b.given[i] = b.given[i][:0]
	}
}

// reserve makes room in an empty batch, which would else grow by many copies.
func (b *Batch) reserve(n int) {
	if b.times = slices.Grow(b.times, n); b.set.places {
		b.points = slices.Grow(b.points, n)
	}
	for _, f := range b.set.loaded {
		b.Columns[f.Index].Resize(f.Kind, n)
		b.Columns[f.Index].Resize(f.Kind, 0)
	}
}

// Add appends a payment with its labels, each of which counts from its own time.
func (b *Batch) Add(tx *fraud.Transaction, labels []fraud.Label) {
	for i := range b.set.loaded {
		f := &b.set.loaded[i]
		switch column := &b.Columns[f.Index]; f.Kind {
		case formula.Text:
			column.Texts = append(column.Texts, f.text(tx))
		case formula.Exact:
			column.Exact = append(column.Exact, f.number(tx))
		case formula.Number:
			column.Numbers = append(column.Numbers, float32(f.number(tx)))
		}
	}
	if len(tx.Features) > 0 {
		b.addGiven(tx.Features)
	}
	paid := tx.Time.UnixMicro()
	if b.times = append(b.times, paid); b.set.places {
		b.points = append(b.points, pointOf(tx.Place))
	}
	for b.steps = appendSteps(b.steps, paid, labels, b.set.LabelDelay.Microseconds()); len(b.stepOf) < len(b.steps); {
		b.stepOf = append(b.stepOf, b.N)
	}
	b.N++
}

func (b *Batch) addGiven(features map[string]float32) {
	for named, x := range features {
		for _, column := range b.set.given[name.Fold(named)] {
			if !fraud.IsMissing(x) {
				b.given[column] = append(b.given[column], givenValue{b.N, fraud.Narrow(float64(x))})
			}
		}
	}
}

func (b *Batch) applyGiven(column int) {
	for _, g := range b.given[column] {
		b.Columns[column].Numbers[g.index] = g.value
	}
}

// prepare works out all that the windows need of the payments.
func (b *Batch) prepare() {
	s := b.set
	for i, kind := range s.kinds {
		b.Columns[i].Resize(kind, b.N)
	}
	for _, f := range s.loaded {
		b.applyGiven(f.Index)
	}
	for _, c := range s.early {
		c.Fill(&b.Frame, &b.Columns[c.Index], c.Kind)
	}
	for i, column := range s.hashed {
		b.hashes[i] = appendHashes(b.hashes[i][:0], b.Columns[column])
	}
	for i, sel := range s.selectors {
		b.keys[i] = b.combine(b.keys[i], sel.by)
	}
	for i, hashed := range s.codes {
		b.codes[i] = slices.Grow(b.codes[i][:0], b.N)
		for _, h := range b.hashes[hashed] {
			b.codes[i] = append(b.codes[i], max(code(h>>32), code(min(h, 1))))
		}
	}
}

func appendHashes(hashes []key, values formula.Values) []key {
	hashes = slices.Grow(hashes, len(values.Texts)+len(values.Exact))
	for _, text := range values.Texts {
		if hashes = append(hashes, noKey); text != "" {
			hashes[len(hashes)-1] = key(xxhash.Sum64String(text)) | 1
		}
	}
	for _, x := range values.Exact {
		if hashes = append(hashes, noKey); !math.IsNaN(x) {
			hashes[len(hashes)-1] = mix(1, key(math.Float64bits(x+0)))
		}
	}
	return hashes
}

// combine makes each payment's key, which it lacks if it lacks any part.
func (b *Batch) combine(old []key, by []int) []key {
	keys := slices.Grow(old[:0], b.N)[:b.N]
	for i := range keys {
		keys[i] = 1
	}
	for _, part := range by {
		for i, h := range b.hashes[part] {
			if h == noKey || keys[i] == noKey {
				keys[i] = noKey
			} else {
				keys[i] = mix(keys[i], h)
			}
		}
	}
	return keys
}

// mix hashes two words in order, and never gives noKey.
func mix(a, b key) key {
	const odd = 0x9e3779b97f4a7c15 // 2⁶⁴ over the golden ratio
	high, low := bits.Mul64(uint64(a*odd^b), odd)
	return key((high^low)*odd) | 1
}

// joins reports whether payment i meets a selector's filter.
func (b *Batch) joins(selector, i int) bool {
	where := b.set.selectors[selector].where
	return where == everyPayment || b.Columns[where].Numbers[i] == 1
}

// finish works out the formulas over the windows.
func (b *Batch) finish() {
	for i, g := range b.set.groups {
		b.readouts[i].spread(g.readings, b.Columns)
		for _, r := range g.readings {
			b.applyGiven(r.column)
		}
	}
	for _, a := range b.set.ages {
		b.applyGiven(a.column)
	}
	for _, c := range b.set.late {
		c.Fill(&b.Frame, &b.Columns[c.Index], c.Kind)
		b.applyGiven(c.Index)
	}
}
