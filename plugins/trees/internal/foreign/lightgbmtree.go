package foreign

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strconv"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/trees/internal/forest"
)

// The parts of a split's decision_type.
const (
	lgbCategory    = 1
	lgbMissingLeft = 2
	// lgbMissing masks what counts as missing. With neither of these two, nothing does,
	// and NaN is read as 0.
	lgbMissing     = 12
	lgbZeroMissing = 4
	lgbNaNMissing  = 8
)

// lgbZero is the size up to which LightGBM reads a number as 0.
const lgbZero float32 = 1e-35

// lists reads those of a tree, and keeps the first fault.
type lists struct {
	section
	err error
}

func list[T int | float64](l *lists, key string, n int, parse func(string) (T, error)) []T {
	words := l.words(key)
	if len(words) != n {
		l.err = cmp.Or(l.err, fmt.Errorf("%s has %d values, not %d", key, len(words), n))
		return nil
	}
	values := make([]T, n)
	for i, word := range words {
		var err error
		if values[i], err = parse(word); err != nil || math.IsNaN(float64(values[i])) {
			l.err = cmp.Or(l.err, fmt.Errorf("%s has the value %.40q", key, word))
			return nil
		}
	}
	return values
}

func (l *lists) ints(key string, n int) []int { return list(l, key, n, strconv.Atoi) }

func (l *lists) floats(key string, n int) []float64 {
	return list(l, key, n, func(word string) (float64, error) { return strconv.ParseFloat(word, 64) })
}

// readLightGBMTree puts the splits first, and then the leaves.
func readLightGBMTree(s section, scale float64, cuts lgbCuts) (forest.Tree, error) {
	l := &lists{section: s}
	leaves := l.ints("num_leaves", 1)
	if l.err != nil {
		return nil, l.err
	}
	n := leaves[0] - 1
	values := l.floats("leaf_value", n+1)
	inputs, thresholds, kinds := l.ints("split_feature", n), l.floats("threshold", n), l.ints("decision_type", n)
	left, right := l.ints("left_child", n), l.ints("right_child", n)
	bitsets := l.bitsets()
	if l.err != nil {
		return nil, l.err
	}
	place := func(child int) int {
		switch {
		case child < 0:
			return n + ^child
		case child >= n:
			return -1
		}
		return child
	}
	tree := make(forest.Tree, 0, n+len(values))
	for i, kind := range kinds {
		edges, goesRight := lgbComparison(thresholds[i], kind)
		if kind&lgbCategory != 0 {
			set, err := takeCodeSet(bitsets, thresholds[i])
			if err != nil {
				return nil, fmt.Errorf("node %d: %w", i, err)
			}
			edges, goesRight = set.edges(), func(x float32) bool { return !set.has(x) }
		} else {
			cuts.add(inputs[i], thresholds[i])
		}
		tree = append(tree, forest.Split(inputs[i], place(left[i]), place(right[i]), edges, goesRight))
	}
	for _, value := range values {
		tree = append(tree, forest.Node{Leaf: true, Value: float32(value * scale)})
	}
	return tree, nil
}

// bitsets returns the categories that go left at each categorical split, 32 to a word.
func (l *lists) bitsets() (sets [][]int) {
	bounds := l.ints("cat_boundaries", len(l.words("cat_boundaries")))
	if len(bounds) == 0 {
		return nil
	}
	words := l.ints("cat_threshold", bounds[len(bounds)-1])
	for i, to := range bounds[1:] {
		if from := bounds[i]; from < 0 || from >= to || to > len(words) {
			l.err = cmp.Or(l.err, errors.New("its cat_boundaries do not rise"))
			return nil
		}
		sets = append(sets, words[bounds[i]:to])
	}
	return sets
}

// takeCodeSet gives each set out once, so that a small file cannot make a vast model.
func takeCodeSet(bitsets [][]int, index float64) (codeSet, error) {
	if index < 0 || index >= float64(len(bitsets)) || bitsets[int(index)] == nil {
		return nil, fmt.Errorf("the set of categories %v is not there, or is another node's", index)
	}
	var codes []int
	for i, word := range bitsets[int(index)] {
		for rest := uint32(word); rest != 0 && len(codes) <= forest.MostCuts; rest &= rest - 1 {
			codes = append(codes, 32*i+bits.TrailingZeros32(rest))
		}
	}
	bitsets[int(index)] = nil
	return newCodeSet(codes)
}

// lgbComparison returns the rule of a split on a number, and where its answer may change.
func lgbComparison(threshold float64, kind int) (edges []float32, goesRight func(float32) bool) {
	cut := leastAbove(threshold)
	return []float32{cut, -lgbZero, above(lgbZero)}, func(x float32) bool {
		isNaN := fraud.IsMissing(x)
		isZero := isNaN || x >= -lgbZero && x <= lgbZero
		switch {
		case kind&lgbMissing == lgbNaNMissing && isNaN, kind&lgbMissing == lgbZeroMissing && isZero:
			return kind&lgbMissingLeft == 0
		case isZero:
			return threshold < 0
		}
		return x >= cut
	}
}

// leastAbove returns the first float32 that LightGBM, which compares in float64, would
// find above the threshold.
//
// One float32 stands for numbers on both sides, and it is taken at its exact value, with
// one exception. Training on the float64 amounts 12.34 and 12.36 gives a threshold within
// rounding of 12.35, and that amount turns up too. A float32 that prints as such a
// threshold is taken for the decimal that it was read from. Training on float32 gives
// no such thresholds, apart from those that float32 holds exactly.
func leastAbove(threshold float64) float32 {
	nearest := fraud.Narrow(threshold)
	value := float64(nearest)
	decimal, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', -1, 32), 64)
	if math.Abs(decimal-threshold) <= 1e-15*math.Abs(decimal) {
		value = decimal
	}
	if value > threshold {
		return nearest
	}
	return above(nearest)
}

// lgbCuts holds the least and greatest threshold that each cut of each input stands for.
type lgbCuts map[lgbCut][2]float64

type lgbCut struct {
	input int
	at    float32
}

func (c lgbCuts) add(input int, threshold float64) {
	cut := lgbCut{input, leastAbove(threshold)}
	span, seen := c[cut]
	if !seen {
		span = [2]float64{threshold, threshold}
	}
	c[cut] = [2]float64{min(span[0], threshold), max(span[1], threshold)}
}

// blurred returns the first input with thresholds that differ by more than the rounding
// of a float64 and yet became one cut, or -1.
func (c lgbCuts) blurred() int {
	first := -1
	for cut, span := range c {
		if span[1]-span[0] > 1e-12*math.Abs(span[0]) && cut.at < math.MaxFloat32 && (first < 0 || cut.input < first) {
			first = cut.input
		}
	}
	return first
}
