package synth

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fraudd/fraudd/core/fraud"
)

// mostLevels is the most values that a column of flags or codes is taken to have.
const mostLevels = 16

// number is a column of numbers. Its cells are the value, if that varies, and then
// a flag for its being missing, if it sometimes is.
type number struct {
	name  string
	flags [2]string
	// seen holds the distinct values, rising.
	seen []float32
	// levels says that no value between those seen is valid.
	levels bool
	// scale is the least power of ten that makes every value whole.
	scale  float64
	median float32
	gaps   bool
}

func learnNumber(column fraud.Column, rows []int) *number {
	var values []float32
	for _, row := range rows {
		if x := column.Numbers[row]; !fraud.IsMissing(x) {
			values = append(values, x)
		}
	}
	if len(values) == 0 {
		return &number{name: column.Name, median: fraud.Missing()}
	}
	slices.Sort(values)
	k := &number{name: column.Name, flags: column.Flags, median: values[len(values)/2], gaps: len(values) < len(rows), seen: slices.Compact(slices.Clone(values))}
	k.levels = len(k.seen) <= min(mostLevels, len(values)/2)
	for _, x := range k.seen {
		_, decimals, _ := strings.Cut(strconv.FormatFloat(float64(x), 'f', -1, 32), ".")
		k.scale = max(k.scale, math.Pow10(len(decimals)))
	}
	return k
}

func (k *number) varies() bool { return len(k.seen) > 1 }

func (k *number) names() (names []string) {
	if k.varies() {
		names = append(names, k.name)
	}
	if k.gaps {
		names = append(names, k.name+" is missing")
	}
	return names
}

func (k *number) encode(cells []float32, column fraud.Column, row int) {
	x := column.Numbers[row]
	if fraud.IsMissing(x) {
		if x = k.median; k.gaps {
			cells[len(cells)-1] = 1
		}
	}
	if k.varies() {
		cells[0] = x
	}
}

func (k *number) decode(n int, cells func(int) []float32) fraud.Column {
	column := fraud.Column{Name: k.name, Numbers: make([]float32, n), Flags: k.flags}
	for i := range n {
		switch c := cells(i); {
		case k.gaps && c[len(c)-1] > 0.5:
			column.Numbers[i] = fraud.Missing()
		case k.varies():
			column.Numbers[i] = k.nearest(c[0])
		default:
			column.Numbers[i] = k.median
		}
	}
	return column
}

// nearest returns the valid value that is nearest to x.
func (k *number) nearest(x float32) float32 {
	above, found := slices.BinarySearch(k.seen, x)
	switch {
	case found || above == 0:
		return k.seen[above]
	case above == len(k.seen):
		return k.seen[above-1]
	case !k.levels:
		return float32(math.Round(float64(x)*k.scale)/k.scale) + 0 // adding 0 turns -0 into 0
	case x-k.seen[above-1] < k.seen[above]-x:
		return k.seen[above-1]
	}
	return k.seen[above]
}
