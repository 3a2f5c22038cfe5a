package boost

import (
	"math"
	"math/rand/v2"

	"github.com/fraudd/fraudd/plugins/trees/internal/forest"
)

// longestStep bounds a leaf before it is shrunk. A rare class has such small hessians at
// first that Newton's step would overshoot.
const longestStep = 4

// grower grows one tree after another, depth first.
type grower struct {
	Recipe
	columns []column
	random  *rand.Rand

	// moments has an element for each row, and the units say what 1 stands for there.
	moments                   []moments
	gradientUnit, hessianUnit float64
	// weights are those of the class that the tree is for, which each leaf multiplies.
	weights []float64

	// inputs is an order of all columns, and chosen are the first of them.
	inputs []int
	chosen []*column
	// spare has a set of histograms for each level.
	spare [][]histogram
	moved []int32
	tree  forest.Tree
}

func newGrower(recipe Recipe, columns []column, random *rand.Rand) *grower {
	rows, chosen := len(columns[0].bins), int(math.Ceil(recipe.ColumnShare*float64(len(columns))))
	g := &grower{
		Recipe: recipe, columns: columns, random: random,
		moments: make([]moments, rows), moved: make([]int32, rows),
		inputs: random.Perm(len(columns)), chosen: make([]*column, chosen),
	}
	for range recipe.Depth {
		g.spare = append(g.spare, make([]histogram, chosen))
	}
	return g
}

// branch is the rows that reach a node.
type branch struct {
	// The tree is fitted to the sampled rows, whose moments add up to the total. The
	// others only follow it.
	sampled, others []int32
	total           moments
	histograms      []histogram
}

// grow fits a tree to the moments of the sampled rows, and applies it to the weights of
// all. It reorders the rows.
func (g *grower) grow(root branch) forest.Tree {
	for i := range g.chosen {
		j := i + g.random.IntN(len(g.inputs)-i)
		g.inputs[i], g.inputs[j] = g.inputs[j], g.inputs[i]
		g.chosen[i] = &g.columns[g.inputs[i]]
	}
	root.histograms = g.spare[0]
	fillHistograms(root.histograms, g.chosen, root.sampled, g.moments)
	g.tree = nil
	g.addNode(root, 0)
	return g.tree
}

func (g *grower) addNode(b branch, depth int) (at int) {
	at = len(g.tree)
	var s split
	if depth < g.Depth {
		s = g.bestSplit(b)
	}
	if s.gain <= 0 {
		g.tree = append(g.tree, g.leaf(b))
		return at
	}
	c := g.chosen[s.column]
	g.tree = append(g.tree, forest.Node{Input: g.inputs[s.column], Cuts: c.floors[s.bin-1 : s.bin], Missing: int(s.missing)})

	left, right := branch{total: s.left}, branch{total: b.total - s.left}
	left.sampled, right.sampled = g.partition(b.sampled, c.bins, s)
	left.others, right.others = g.partition(b.others, c.bins, s)
	if depth+1 < g.Depth {
		small, large := &left, &right
		if len(left.sampled) > len(right.sampled) {
			small, large = large, small
		}
		small.histograms, large.histograms = g.spare[depth+1], b.histograms
		fillHistograms(small.histograms, g.chosen, small.sampled, g.moments)
		subtractHistograms(large.histograms, small.histograms)
	}
	children := [2]int{g.addNode(left, depth+1), g.addNode(right, depth+1)}
	g.tree[at].Children = children
	return at
}

// leaf takes a Newton step, −G/(H + λ), and shrinks it.
func (g *grower) leaf(b branch) forest.Node {
	step := -b.total.gradient() * g.gradientUnit / (b.total.hessian()*g.hessianUnit + g.L2)
	value := float32(g.LearningRate * min(max(step, -longestStep), longestStep))
	factor := math.Exp(float64(value))
	for _, rows := range [][]int32{b.sampled, b.others} {
		for _, row := range rows {
			g.weights[row] *= factor
		}
	}
	return forest.Node{Leaf: true, Value: value}
}

// partition keeps the order of each side, so that memory is read from low to high.
func (g *grower) partition(rows []int32, bins []uint8, s split) (left, right []int32) {
	// Taking 1 from every bin wraps that of missing numbers round to the top.
	shift, first := s.missing, uint8(s.bin)-s.missing
	moved, stay, gone := g.moved, 0, 0
	for _, row := range rows {
		rows[stay], moved[gone] = row, row
		goes := int(oneIf(bins[row]-shift >= first))
		stay, gone = stay+1-goes, gone+goes
	}
	copy(rows[stay:], moved[:gone])
	return rows[:stay], rows[stay:]
}
