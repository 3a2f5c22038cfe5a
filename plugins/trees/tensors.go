package trees

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/plugins/trees/internal/forest"
)

const (
	// A tree is stored as its class and its number of nodes.
	treeSize = 2
	// A split is stored as its input, its cut, the side for missing numbers, and its two
	// children, counted from the tree's root. A leaf has the input −1, and then its value.
	nodeSize  = 5
	leafInput = -1
)

// fitOf stores trees whose splits have one cut each.
func fitOf(layout sdk.Layout, sums []forest.Sum) sdk.Fit {
	var bases, trees, nodes []float32
	for class, sum := range sums {
		bases = append(bases, float32(sum.Base))
		for _, tree := range sum.Trees {
			trees = append(trees, float32(class), float32(len(tree)))
			for _, n := range tree {
				if n.Leaf {
					nodes = append(nodes, leafInput, n.Value, 0, 0, 0)
				} else {
					nodes = append(nodes, float32(n.Input), n.Cuts[0], float32(n.Missing), float32(n.Children[0]), float32(n.Children[1]))
				}
			}
		}
	}
	return sdk.Fit{Layout: layout, Parameters: len(nodes) / nodeSize, Tensors: []sdk.Tensor{
		{Name: "base", Shape: []int{len(bases)}, Floats: bases},
		{Name: "trees", Shape: []int{len(trees) / treeSize, treeSize}, Floats: trees},
		{Name: "nodes", Shape: []int{len(nodes) / nodeSize, nodeSize}, Floats: nodes},
	}}
}

func modelOf(fit sdk.Fit) (m forest.Model, err error) {
	floats := make(map[string][]float32)
	for _, t := range fit.Tensors {
		floats[t.Name] = t.Floats
	}
	bases, trees, nodes := floats["base"], floats["trees"], floats["nodes"]
	if len(bases) != len(fit.Layout.Classes) || len(trees) == 0 || len(trees)%treeSize != 0 {
		return m, errors.New(`its tensors "base" and "trees" are missing or of the wrong size`)
	}
	for _, name := range fit.Layout.Numbers {
		m.Inputs = append(m.Inputs, forest.Input{Name: name})
	}
	for _, base := range bases {
		m.Classes = append(m.Classes, forest.Sum{Base: float64(base)})
	}
	for stored := range slices.Chunk(trees, treeSize) {
		class, size := int(stored[0]), int(stored[1])
		if class < 0 || class >= len(bases) || size < 0 || size > len(nodes)/nodeSize {
			return m, fmt.Errorf("it has no room for a tree of class %v with %v nodes", stored[0], stored[1])
		}
		m.Classes[class].Trees = append(m.Classes[class].Trees, treeOf(nodes[:size*nodeSize]))
		nodes = nodes[size*nodeSize:]
	}
	if len(nodes) > 0 {
		return m, errors.New("it has nodes that are in no tree")
	}
	return m, nil
}

func treeOf(nodes []float32) forest.Tree {
	tree := make(forest.Tree, 0, len(nodes)/nodeSize)
	for n := range slices.Chunk(nodes, nodeSize) {
		node := forest.Node{Leaf: true, Value: n[1]}
		if n[0] != leafInput {
			node = forest.Node{Input: int(n[0]), Cuts: n[1:2], Missing: int(n[2]) & 1, Children: [2]int{int(n[3]), int(n[4])}}
		}
		tree = append(tree, node)
	}
	return tree
}
