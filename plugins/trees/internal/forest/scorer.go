package forest

import (
	"math"
	"slices"
	"sync"

	"github.com/fraudd/fraudd/core/fraud"
)

// block rows pass through one page while it is in the cache.
const block = 32

// Scorer is a compiled [Model]. It is safe for concurrent use.
type Scorer struct {
	numbers, texts []string
	// used are the columns that some tree reads, in the order of their keys.
	used      []column
	classes   []class
	steps     []step
	scratches sync.Pool
}

// column is a place among a row's numbers, or among its texts if it has codes.
type column struct {
	at    int
	codes map[string]float32
}

type class struct {
	base   float64
	coarse bool
	// pages are places in the steps.
	pages []int
}

// scratch has room for the keys and the sums of a block of rows.
type scratch struct {
	keys []step
	sums []float64
}

// Numbers names the numbers of each row.
func (s *Scorer) Numbers() []string { return s.numbers }

// Texts names the texts of each row.
func (s *Scorer) Texts() []string { return s.texts }

func (s *Scorer) keysPerRow() int { return 1 + 2*len(s.used) }

// Score gives each row its probabilities, which do not depend on the other rows.
func (s *Scorer) Score(rows fraud.Rows, out fraud.Scores) {
	width, classes := s.keysPerRow(), len(s.classes)
	room, ok := s.scratches.Get().(*scratch)
	if !ok {
		room = &scratch{make([]step, block*width+span), make([]float64, block*classes)}
	}
	defer s.scratches.Put(room)

	for from := 0; from < rows.N; from += block {
		n := min(block, rows.N-from)
		for i := range n {
			s.fillKeys(room.keys[i*width:][:width], rows.Row(from+i), rows.TextRow(from+i))
		}
		for k, c := range s.classes {
			for i := range n {
				room.sums[i*classes+k] = c.base
			}
			for _, start := range c.pages {
				page := (*[span]step)(s.steps[start:])
				for i := range n {
					sum, keys := &room.sums[i*classes+k], (*[span]step)(room.keys[i*width:])
					if c.coarse {
						*sum = float64(walk(page, keys, float32(*sum)))
					} else {
						*sum += float64(walk(page, keys, 0))
					}
				}
			}
		}
		for i := range n {
			softmax(out.Row(from+i), room.sums[i*classes:][:classes])
		}
	}
}

func (s *Scorer) fillKeys(keys []step, numbers []float32, texts []string) {
	for j, c := range s.used {
		x := fraud.Missing()
		if c.codes == nil {
			x = numbers[c.at]
		} else if code, known := c.codes[texts[c.at]]; known {
			x = code
		}
		keys[1+2*j], keys[2+2*j] = keysOf(x)
	}
}

// softmax overwrites the sums.
func softmax(p []float32, sums []float64) {
	largest, total := slices.Max(sums), 0.0
	for k, sum := range sums {
		sums[k] = math.Exp(sum - largest)
		total += sums[k]
	}
	for k, share := range sums {
		p[k] = float32(share / total)
	}
}
