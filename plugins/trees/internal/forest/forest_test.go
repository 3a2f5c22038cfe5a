package forest_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/trees/internal/forest"
)

const width = 5

// values rise. They serve as both cuts and numbers, so that many rows sit on a cut.
var values = []float32{
	float32(math.Inf(-1)), -math.MaxFloat32, -2.5, -1, -math.SmallestNonzeroFloat32, 0,
	math.SmallestNonzeroFloat32, 1, math.Nextafter32(1, 2), 7, math.MaxFloat32, float32(math.Inf(1)),
}

// randomTree has that many splits, which lie in one chain if it is lopsided.
func randomTree(random *rand.Rand, splits int, lopsided bool) forest.Tree {
	leaf := func() forest.Node { return forest.Node{Leaf: true, Value: float32(random.NormFloat64()) / 4} }
	tree := forest.Tree{leaf()}
	for at := 0; len(tree) < 2*splits; at++ {
		if lopsided {
			at = len(tree) - 1
		}
		n := forest.Node{Input: random.IntN(width), Missing: random.IntN(2), Children: [2]int{len(tree), len(tree) + 1}}
		for _, cut := range values {
			if random.IntN(5) == 0 {
				n.Cuts = append(n.Cuts, cut)
			}
		}
		tree[at] = n
		tree = append(tree, leaf(), leaf())
	}
	return tree
}

func randomRows(random *rand.Rand, n int) fraud.Rows {
	numbers := append(slices.Clone(values), fraud.Missing(), -fraud.Missing(), float32(math.Copysign(0, -1)))
	rows := fraud.NewRows(n, width, 0)
	for i := range rows.Numbers {
		rows.Numbers[i] = numbers[random.IntN(len(numbers))]
	}
	return rows
}

// plainSum follows the definition of a node.
func plainSum(sum forest.Sum, row []float32) float64 {
	total := sum.Base
	for _, tree := range sum.Trees {
		n := tree[0]
		for !n.Leaf {
			side := 0
			for _, cut := range n.Cuts {
				if cut <= row[n.Input] {
					side = 1 - side
				}
			}
			if fraud.IsMissing(row[n.Input]) {
				side = n.Missing
			}
			n = tree[n.Children[side]]
		}
		total += float64(n.Value)
	}
	return total
}

func compile(tb testing.TB, classes ...forest.Sum) *forest.Scorer {
	tb.Helper()
	scorer, err := forest.Compile(forest.Model{Inputs: make([]forest.Input, width), Classes: classes})
	if err != nil {
		tb.Fatal(err)
	}
	return scorer
}

func TestScoresFollowTheDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	// The largest trees fill a page with fewer than it has lanes.
	for _, splits := range []int{0, 1, 2, 5, 40, 300, 9000} {
		classes := make([]forest.Sum, 3)
		for k := range classes {
			classes[k].Base = random.NormFloat64()
			for range 11 * k {
				classes[k].Trees = append(classes[k].Trees, randomTree(random, random.IntN(splits+1), random.IntN(3) == 0))
			}
		}
		scorer, rows := compile(t, classes...), randomRows(random, 150)
		together, alone := fraud.NewScores(rows.N, 3), fraud.NewScores(1, 3)
		scorer.Score(rows, together)
		for i := range rows.N {
			p := together.Row(i)
			if scorer.Score(rows.Slice(i, i+1), alone); !slices.Equal(alone.P, p) {
				t.Fatalf("%v scores %v alone, and %v in a batch", rows.Row(i), alone.P, p)
			}
			for k, class := range classes {
				got, want := math.Log(float64(p[k]/p[0])), plainSum(class, rows.Row(i))-classes[0].Base
				if !(math.Abs(got-want) < 1e-5) {
					t.Fatalf("with up to %d splits, %v has the log-odds %v for class %d, want %v", splits, rows.Row(i), got, k, want)
				}
			}
		}
	}
}

func TestTheLargestTreeFitsAndNoLarger(t *testing.T) {
	chain := func(splits int) (tree forest.Tree) {
		for i := range splits {
			split := forest.Node{Cuts: []float32{float32(i)}, Children: [2]int{2*i + 1, 2*i + 2}}
			tree = append(tree, split, forest.Node{Leaf: true})
		}
		return append(tree, forest.Node{Leaf: true, Value: 30})
	}
	rows, out := fraud.NewRows(2, width, 0), fraud.NewScores(2, 2)
	rows.Row(0)[0], rows.Row(1)[0] = forest.MostCuts-2, forest.MostCuts-1
	compile(t, forest.Sum{}, forest.Sum{Trees: []forest.Tree{chain(forest.MostCuts)}}).Score(rows, out)
	if out.Fraud(0) != 0.5 || out.Fraud(1) != 1 {
		t.Errorf("the last two leaves give %v", out.P)
	}
	_, err := forest.Compile(forest.Model{Inputs: make([]forest.Input, 1), Classes: []forest.Sum{{Trees: []forest.Tree{chain(forest.MostCuts + 1)}}}})
	if err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("one more cut gives %v", err)
	}
}

func TestScoringAllocatesNothingForARow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	scorer := compile(t, forest.Sum{}, forest.Sum{Trees: []forest.Tree{randomTree(random, 30, false)}})
	rows, out := randomRows(random, 500), fraud.NewScores(500, 2)
	// The race detector empties pools now and then, which costs a call three allocations.
	if n := testing.AllocsPerRun(20, func() { scorer.Score(rows, out) }); n > 3 {
		t.Errorf("a call makes %v allocations", n)
	}
}

func TestACoarseSumRoundsAfterEachTree(t *testing.T) {
	const large = 1 << 24 // float32 cannot add 1 to it
	trees := []forest.Tree{{{Cuts: []float32{1}, Children: [2]int{1, 2}}, {Leaf: true, Value: large}, {Leaf: true}}}
	for _, value := range append(slices.Repeat([]float32{1}, 25), -large) {
		trees = append(trees, forest.Tree{{Leaf: true, Value: value}})
	}
	out := fraud.NewScores(1, 2)
	if compile(t, forest.Sum{}, forest.Sum{Trees: trees, Coarse: true}).Score(fraud.NewRows(1, width, 0), out); out.Fraud(0) != 0.5 {
		t.Errorf("the small leaves were not lost: got %v", out.P)
	}
}
