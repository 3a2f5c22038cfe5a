// Package forest describes sums of decision trees, whoever grew them, and scores rows
// with them.
package forest

import (
	"math"
	"slices"
)

// Model gives each class a sum of trees. The probabilities are the softmax of the sums,
// so with two classes the first needs no trees, and the second's are the log-odds.
type Model struct {
	Inputs  []Input
	Classes []Sum
}

// Input is a number, or a text if it has codes.
type Input struct {
	Name string
	// Codes gives the number that the trees see for each word. Any other is missing.
	Codes map[string]float32
}

// Sum is a constant, and one leaf of each tree.
type Sum struct {
	Base  float64
	Trees []Tree
	// Coarse rounds the sum to float32 after each tree in turn, as XGBoost does. Over
	// many trees that drifts from the true sum.
	Coarse bool
}

// Tree starts at its first node.
type Tree []Node

// Node is a leaf with a value, or else a split. A split's cuts divide its input's range
// into stretches, which lead to its two children by turns. So one cut is a threshold,
// and several can pick out any set of categories.
type Node struct {
	Leaf  bool
	Value float32

	Input int
	// Cuts rise. A number that has k of them at or below it goes to Children[k%2].
	Cuts     []float32
	Children [2]int
	// Missing is 0 or 1: the child that a missing number goes to.
	Missing int
}

// Split returns the node that follows a rule. The rule must give one answer from each
// of the edges up to the next. They may come in any order.
func Split(input, left, right int, edges []float32, goesRight func(float32) bool) Node {
	n := Node{Input: input, Children: [2]int{left, right}}
	lowest := goesRight(float32(math.Inf(-1)))
	if lowest {
		n.Children = [2]int{right, left}
	}
	if goesRight(float32(math.NaN())) != lowest {
		n.Missing = 1
	}
	side := lowest
	for _, edge := range slices.Sorted(slices.Values(edges)) {
		if goesRight(edge) != side {
			n.Cuts, side = append(n.Cuts, edge), !side
		}
	}
	return n
}
