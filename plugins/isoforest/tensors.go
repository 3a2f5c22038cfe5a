package isoforest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fraudd/fraudd/plugins/sdk"
)

// A node is stored as its input's index, its sign and its cut.
const nodeSize = 3

func tensorsOf(trees []tree, usualPath float32) []sdk.Tensor {
	var nodes, paths []float32
	for _, t := range trees {
		for _, n := range t.nodes {
			nodes = append(nodes, float32(n.input), n.sign, n.cut)
		}
		paths = append(paths, t.paths...)
	}
	leaves := len(trees[0].paths)
	return []sdk.Tensor{
		{Name: "nodes", Shape: []int{len(trees), leaves - 1, nodeSize}, Floats: nodes},
		{Name: "paths", Shape: []int{len(trees), leaves}, Floats: paths},
		{Name: "usual_path", Shape: []int{1}, Floats: []float32{usualPath}},
	}
}

func treesOf(fit sdk.Fit) (trees []tree, usualPath float32, err error) {
	named := make(map[string]sdk.Tensor)
	for _, t := range fit.Tensors {
		named[t.Name] = t
	}
	nodes, paths, usual := named["nodes"].Floats, named["paths"], named["usual_path"].Floats
	if len(paths.Shape) != 2 || len(paths.Floats) == 0 || len(usual) != 1 {
		return nil, 0, errors.New(`it lacks the tensors "paths" and "usual_path"`)
	}
	count, leaves := paths.Shape[0], paths.Shape[1]
	if leaves < 2 || leaves&(leaves-1) != 0 || len(paths.Floats) != count*leaves || len(nodes) != count*(leaves-1)*nodeSize {
		return nil, 0, errors.New("its trees are not complete")
	}
	if usual[0] <= 0 || slices.Min(paths.Floats) < 0 {
		return nil, 0, errors.New("a path's length is negative")
	}
	var all []node
	for n := range slices.Chunk(nodes, nodeSize) {
		if n[0] < 0 || n[0] >= float32(len(fit.Layout.Numbers)) {
			return nil, 0, fmt.Errorf("a node reads input %v of %d", n[0], len(fit.Layout.Numbers))
		}
		all = append(all, node{input: int32(n[0]), sign: n[1], cut: n[2]})
	}
	for i := range count {
		trees = append(trees, tree{nodes: all[i*(leaves-1):][:leaves-1], paths: paths.Floats[i*leaves:][:leaves]})
	}
	return trees, usual[0], nil
}
