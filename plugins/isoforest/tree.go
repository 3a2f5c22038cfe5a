package isoforest

import (
	"math/bits"
	"slices"

	"github.com/fraudd/fraudd/plugins/sdk"
)

// tree is complete and binary, so that every row takes the same number of steps. The
// children of node i are 2i+1 and 2i+2, and leaf j follows as node len(nodes)+j.
// A branch that ended early has the same path length in all of its leaves.
type tree struct {
	nodes []node
	paths []float32
}

// node sends a row one way if its input is above the cut, and else the other.
type node struct {
	input int32
	// sign is 1 or −1, and multiplies the input first. A missing value is above no cut,
	// so the sign chooses its way: that of most rows.
	sign, cut float32
}

// way returns 1 or 2, given the node's input. It is written so as to compile to no branch.
func (n node) way(x float32) int {
	above := 0
	if n.sign*x > n.cut {
		above = 1
	}
	return 1 + above
}

// chunk is the most paths that are followed together.
const chunk = 64

// addPaths adds each row's path length. Taking the rows a level at a time lets the
// processor overlap their steps.
func (t tree) addPaths(sums []float32, rows sdk.Rows) {
	var room [chunk]int
	at := room[:len(sums)]
	for range t.depth() {
		for i, here := range at {
			n := t.nodes[here]
			at[i] = 2*here + n.way(rows.Numbers[i*rows.Width+int(n.input)])
		}
	}
	for i, n := range at {
		sums[i] += t.paths[n-len(t.nodes)]
	}
}

// sumPaths sums one row's path lengths in trees of one depth. With no other rows to
// overlap its steps with, it takes the trees a level at a time.
func sumPaths(trees []tree, row []float32) (sum float32) {
	for some := range slices.Chunk(trees, chunk) {
		var room [chunk]int
		at := room[:len(some)]
		for range some[0].depth() {
			for i, here := range at {
				n := some[i].nodes[here]
				at[i] = 2*here + n.way(row[n.input])
			}
		}
		for i, n := range at {
			sum += some[i].paths[n-len(some[i].nodes)]
		}
	}
	return sum
}

func (t tree) depth() int { return bits.Len(uint(len(t.nodes))) }
