package fraud

import (
	"math"
	"slices"
)

// Rows is a batch of rows as a scorer sees them. Its [Layout] names the columns.
type Rows struct {
	// N counts the rows.
	N int
	// Numbers is an N by Width matrix in row order. NaN is a missing value.
	Numbers []float32
	Width   int
	// Texts is an N by TextWidth matrix in row order. "" is a missing value.
	Texts     []string
	TextWidth int
}

// NewRows returns n rows of zeros and empty texts.
func NewRows(n, width, textWidth int) Rows {
	return Rows{N: n, Numbers: make([]float32, n*width), Width: width, Texts: make([]string, n*textWidth), TextWidth: textWidth}
}

// Len counts the rows.
func (r Rows) Len() int { return r.N }

// At returns number j of row i.
func (r Rows) At(i, j int) float32 { return r.Row(i)[j] }

// Row returns the numbers of row i, without copying them.
func (r Rows) Row(i int) []float32 { return r.Numbers[i*r.Width : (i+1)*r.Width] }

// Text returns text j of row i.
func (r Rows) Text(i, j int) string { return r.TextRow(i)[j] }

// TextRow returns the texts of row i, without copying them.
func (r Rows) TextRow(i int) []string { return r.Texts[i*r.TextWidth : (i+1)*r.TextWidth] }

// Slice returns rows from up to to, without copying them.
func (r Rows) Slice(from, to int) Rows {
	r.N = to - from
	r.Numbers = r.Numbers[from*r.Width : to*r.Width]
	r.Texts = r.Texts[from*r.TextWidth : to*r.TextWidth]
	return r
}

// Pick copies the rows with the given indices, in that order.
func (r Rows) Pick(indices []int) Rows {
	picked := NewRows(len(indices), r.Width, r.TextWidth)
	for to, from := range indices {
		copy(picked.Row(to), r.Row(from))
		copy(picked.TextRow(to), r.TextRow(from))
	}
	return picked
}

// SortedColumn copies number j of every row, in rising order.
func (r Rows) SortedColumn(j int) []float32 {
	column := make([]float32, r.N)
	for i := range column {
		column[i] = r.At(i, j)
	}
	slices.Sort(column)
	return column
}

// Missing returns the number that stands for a missing value.
func Missing() float32 { return math.Float32frombits(0x7fc00000) }

// IsMissing reports whether x stands for a missing value.
func IsMissing(x float32) bool { return x != x }

// IsFinite reports whether x is neither missing nor infinite.
func IsFinite(x float32) bool { return x >= -math.MaxFloat32 && x <= math.MaxFloat32 }

// Narrow turns a number into the float32 that scorers see. Every interface goes
// through it, so they all agree to the bit. Values beyond float32 saturate, so a
// scorer never meets an infinity.
func Narrow(x float64) float32 {
	switch {
	case x > math.MaxFloat32:
		return math.MaxFloat32
	case x < -math.MaxFloat32:
		return -math.MaxFloat32
	}
	return float32(x)
}
