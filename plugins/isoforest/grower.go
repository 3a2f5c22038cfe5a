package isoforest

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// meanPath is the mean number of further cuts that would isolate one of n rows:
// 2·H(n−1) − 2(n−1)/n, where H is the harmonic number.
func meanPath(n int) float32 {
	var harmonic float64
	for i := 1; i < n; i++ {
		harmonic += 1 / float64(i)
	}
	return float32(2*harmonic - 2*float64(n-1)/float64(n))
}

type grower struct {
	rows   sdk.Rows
	random *rand.Rand
}

// draw shuffles n of the rows to the front, and returns them.
func (g grower) draw(rows []int, n int) []int {
	for i := range n {
		j := i + g.random.IntN(len(rows)-i)
		rows[i], rows[j] = rows[j], rows[i]
	}
	return rows[:n]
}

// grow stops at the depth ⌈log₂ n⌉, since only the short paths are of interest.
func (g grower) grow(sample []int) tree {
	leaves := 1 << bits.Len(uint(len(sample)-1))
	t := tree{nodes: make([]node, leaves-1), paths: make([]float32, leaves)}
	g.branch(t, 0, 0, sample)
	return t
}

func (g grower) branch(t tree, at, depth int, sample []int) {
	if at < len(t.nodes) {
		if n, ok := g.cut(sample); ok {
			var ways [3][]int
			for _, row := range sample {
				way := n.way(g.rows.At(row, int(n.input)))
				ways[way] = append(ways[way], row)
			}
			t.nodes[at] = n
			g.branch(t, 2*at+1, depth+1, ways[1])
			g.branch(t, 2*at+2, depth+1, ways[2])
			return
		}
	}
	t.end(at, float32(depth)+meanPath(len(sample)))
}

// end gives every leaf under a node the same path length.
func (t tree) end(at int, path float32) {
	if at >= len(t.nodes) {
		t.paths[at-len(t.nodes)] = path
		return
	}
	t.end(2*at+1, path)
	t.end(2*at+2, path)
}

// cut draws an input on which the rows differ, and a point between their extremes.
func (g grower) cut(sample []int) (node, bool) {
	if len(sample) < 2 {
		return node{}, false
	}
	for _, input := range g.random.Perm(g.rows.Width) {
		low, high := math.Inf(1), math.Inf(-1)
		for _, row := range sample {
			if x := g.rows.At(row, input); !fraud.IsMissing(x) {
				low, high = min(low, float64(x)), max(high, float64(x))
			}
		}
		if low >= high {
			continue
		}
		// Rounding must not carry the cut up to the highest value.
		cut := min(float32(low+g.random.Float64()*(high-low)), below(float32(high)))
		lean := 0
		for _, row := range sample {
			if x := g.rows.At(row, input); x > cut {
				lean++
			} else if x <= cut {
				lean--
			}
		}
		if lean > 0 { // −x > below(−cut) just where x ≤ cut
			return node{input: int32(input), sign: -1, cut: below(-cut)}, true
		}
		return node{input: int32(input), sign: 1, cut: cut}, true
	}
	return node{}, false
}

func below(x float32) float32 { return math.Nextafter32(x, -math.MaxFloat32) }
