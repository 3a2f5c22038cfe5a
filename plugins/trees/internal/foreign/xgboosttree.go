package foreign

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/trees/internal/forest"
)

// xgbTree has an element for each node in its first six lists.
type xgbTree struct {
	Left   []int `json:"left_children"`
	Right  []int `json:"right_children"`
	Inputs []int `json:"split_indices"`
	// Values are thresholds, and the values of leaves.
	Values      []xgbFloat `json:"split_conditions"`
	MissingLeft []xgbFlag  `json:"default_left"`
	Categorical []xgbFlag  `json:"split_type"`

	// Codes lists, for each categorical split in turn, the categories that go right.
	Codes      []int `json:"categories"`
	CodeCounts []int `json:"categories_sizes"`
	CodeNodes  []int `json:"categories_nodes"`

	Shape struct {
		LeafSize int `json:"size_leaf_vector,string"`
	} `json:"tree_param"`
}

func readXGBoostTree(raw json.RawMessage, weight xgbFloat) (forest.Tree, error) {
	var t xgbTree
	if err := json.Unmarshal(raw, &t); err != nil {
		return nil, err
	}
	n := len(t.Left)
	if t.Categorical == nil { // before XGBoost had categories
		t.Categorical = make([]xgbFlag, n)
	}
	switch {
	case t.Shape.LeafSize > 1:
		return nil, errors.New("it has vector leaves")
	case len(t.Right) != n || len(t.Inputs) != n || len(t.Values) != n || len(t.MissingLeft) != n || len(t.Categorical) != n:
		return nil, errors.New("its lists of nodes differ in length")
	}
	sets, err := t.codeSets()
	if err != nil {
		return nil, err
	}
	tree := make(forest.Tree, n)
	for i := range tree {
		value := float32(t.Values[i])
		edges, goesRight := []float32{value}, func(x float32) bool { return x >= value }
		switch set, listed := sets[i]; {
		case t.Left[i] == -1:
			tree[i] = forest.Node{Leaf: true, Value: value * float32(weight)}
			continue
		case bool(t.Categorical[i]) != listed:
			return nil, fmt.Errorf("node %d's split_type disagrees with categories_nodes", i)
		case listed:
			edges, goesRight = set.edges(), func(x float32) bool { return x >= 0 && set.has(x) }
		case fraud.IsMissing(value):
			return nil, fmt.Errorf("node %d has no threshold", i)
		}
		tree[i] = forest.Split(t.Inputs[i], t.Left[i], t.Right[i], edges, func(x float32) bool {
			if fraud.IsMissing(x) {
				return !bool(t.MissingLeft[i])
			}
			return goesRight(x)
		})
	}
	return tree, nil
}

// codeSets returns them by node.
func (t *xgbTree) codeSets() (map[int]codeSet, error) {
	sets, codes := make(map[int]codeSet), t.Codes
	for i, node := range t.CodeNodes {
		if i >= len(t.CodeCounts) || t.CodeCounts[i] < 0 || t.CodeCounts[i] > len(codes) {
			return nil, fmt.Errorf("node %d's categories are cut off", node)
		}
		set, err := newCodeSet(codes[:t.CodeCounts[i]])
		if err != nil {
			return nil, err
		}
		sets[node], codes = set, codes[len(set):]
	}
	return sets, nil
}
