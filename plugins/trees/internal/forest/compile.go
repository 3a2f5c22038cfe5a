package forest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

const (
	// MostInputs leaves room for each input's two keys.
	MostInputs = span/2 - 1
	// MostCuts is how many fit in a page, and so in one tree. Each takes two steps.
	MostCuts = (span - lanes) / 2
	// largestValue keeps every sum finite.
	largestValue = 1e30
)

// Compile checks a model, and lays it out for scoring.
func Compile(m Model) (*Scorer, error) {
	if len(m.Inputs) > MostInputs {
		return nil, fmt.Errorf("it has %d inputs, and the limit is %d", len(m.Inputs), MostInputs)
	}
	c := compiler{Scorer: new(Scorer), columns: make([]column, len(m.Inputs)), keys: make([]int, len(m.Inputs))}
	for i, in := range m.Inputs {
		names := &c.numbers
		if in.Codes != nil {
			names = &c.texts
		}
		c.columns[i], *names = column{len(*names), in.Codes}, append(*names, in.Name)
	}
	for _, sum := range m.Classes {
		if err := c.addClass(sum); err != nil {
			return nil, err
		}
	}
	c.steps = slices.Concat(c.steps, make([]step, span)) // the last page, too, is a span long
	return c.Scorer, nil
}

type compiler struct {
	*Scorer
	// columns and keys have an element for each input. A key of 0 is not yet in use.
	columns []column
	keys    []int
	// page is where the one being filled starts.
	page int
}

// measured is a tree that is known to be sound.
type measured struct {
	Tree
	cuts, depth int
}

func (c *compiler) addClass(sum Sum) error {
	if !(math.Abs(sum.Base) <= largestValue) {
		return fmt.Errorf("its base score is %v", sum.Base)
	}
	trees := make([]measured, len(sum.Trees))
	for i, t := range sum.Trees {
		var err error
		if trees[i], err = measure(t, len(c.columns)); err != nil {
			return fmt.Errorf("tree %d: %w", i, err)
		}
	}
	if !sum.Coarse {
		// A page takes as long as its deepest walk, so like goes with like.
		slices.SortStableFunc(trees, func(a, b measured) int { return cmp.Compare(a.depth, b.depth) })
	}
	added := class{base: sum.Base, coarse: sum.Coarse}
	for len(trees) > 0 {
		c.page = len(c.steps)
		added.pages = append(added.pages, c.page)
		for lane := range lanes {
			c.steps = append(c.steps, leaf(0, lane))
		}
		for lane, room := 0, MostCuts; lane < lanes && len(trees) > 0 && trees[0].cuts <= room; lane++ {
			c.place(trees[0].Tree, 0, lane)
			room, trees = room-trees[0].cuts, trees[1:]
		}
	}
	c.classes = append(c.classes, added)
	return nil
}

// measure visits the nodes that the root leads to. Others may hold anything.
func measure(t Tree, inputs int) (measured, error) {
	if len(t) == 0 {
		return measured{}, errors.New("it has no nodes")
	}
	m, depths := measured{Tree: t}, make([]int, len(t))
	depths[0] = 1
	for queue := []int{0}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		n := t[at]
		m.depth = depths[at]
		if n.Leaf {
			if !(math.Abs(float64(n.Value)) <= largestValue) {
				return m, fmt.Errorf("a leaf has the value %v", n.Value)
			}
			continue
		}
		if n.Input < 0 || n.Input >= inputs {
			return m, fmt.Errorf("node %d reads input %d, but there are %d", at, n.Input, inputs)
		}
		if m.cuts += len(n.completeCuts()); m.cuts > MostCuts {
			return m, fmt.Errorf("it has more than the limit of %d cuts, counting two for each run of categories", MostCuts)
		}
		for _, child := range n.Children {
			if child < 0 || child >= len(t) {
				return m, fmt.Errorf("node %d leads to node %d, but there are %d", at, child, len(t))
			}
			if depths[child] > 0 {
				return m, fmt.Errorf("node %d leads to node %d, which was reached before", at, child)
			}
			depths[child], queue = m.depth+1, append(queue, child)
		}
	}
	return m, nil
}

// completeCuts returns cuts whose last stretch leads to the second child, if that is
// where missing numbers go. No number reaches a cut that is added, as only a missing
// one's high key ranks with this NaN.
func (n Node) completeCuts() []float32 {
	if len(n.Cuts) == 0 || n.Missing == 1 && len(n.Cuts)%2 == 0 {
		return append(slices.Clip(n.Cuts), math.Float32frombits(math.MaxInt32))
	}
	return n.Cuts
}

// place writes a node at a place in the page, and all below it at the page's end.
func (c *compiler) place(t Tree, node, at int) {
	n := t[node]
	if n.Leaf {
		c.steps[c.page+at] = leaf(n.Value, at)
		return
	}
	cuts, key := n.completeCuts(), c.keyOf(n.Input)+n.Missing
	// A child is placed once. Its first step is then copied, as that holds all the rest.
	var placed [2]int
	var search func(from, to, at int)
	search = func(from, to, at int) {
		switch side := from % 2; {
		case from < to:
			middle, next := (from+to)/2, len(c.steps)-c.page
			c.steps = append(c.steps, 0, 0)
			c.steps[c.page+at] = comparison(key, cuts[middle], next)
			search(from, middle, next)
			search(middle+1, to, next+1)
		case placed[side] == 0:
			placed[side] = at
			c.place(t, n.Children[side], at)
		default:
			c.steps[c.page+at] = c.steps[c.page+placed[side]]
		}
	}
	search(0, len(cuts), at)
}

// keyOf returns the first of an input's two keys.
func (c *compiler) keyOf(input int) int {
	if c.keys[input] == 0 {
		c.keys[input] = c.keysPerRow()
		c.used = append(c.used, c.columns[input])
	}
	return c.keys[input]
}
