package boost

// moments is a sum of gradients in its high half and of hessians in its low half, both
// in fixed point. So one addition does for both, and a subtraction is exact.
type moments int64

// fullScale is what all rows' hessians, or the sizes of their gradients, add up to. It
// leaves room for rounding.
const fullScale = 1 << 30

func pack(gradient, hessian float64) moments {
	// The offset makes truncation round a negative gradient as it does a positive one.
	return (moments(gradient+(fullScale+0.5))-fullScale)<<32 + moments(hessian+0.5)
}

func (m moments) gradient() float64 { return float64(m >> 32) }
func (m moments) hessian() float64  { return float64(uint32(m)) }

// histogram sums the moments of the rows in each bin of a column.
type histogram [bins]moments

// fillHistograms fills one for each column. Taking four columns in a pass shares the
// work of fetching a row's moments.
func fillHistograms(out []histogram, columns []*column, rows []int32, of []moments) {
	clear(out)
	for ; len(columns) >= 4; columns, out = columns[4:], out[4:] {
		h, n := (*[4]histogram)(out), len(of)
		a, b, c, d := columns[0].bins[:n], columns[1].bins[:n], columns[2].bins[:n], columns[3].bins[:n]
		for _, row := range rows {
			m := of[row]
			h[0][a[row]] += m
			h[1][b[row]] += m
			h[2][c[row]] += m
			h[3][d[row]] += m
		}
	}
	for j, c := range columns {
		h, a := &out[j], c.bins[:len(of)]
		for _, row := range rows {
			h[a[row]] += of[row]
		}
	}
}

func subtractHistograms(from, part []histogram) {
	for j := range from {
		whole, some := &from[j], &part[j]
		for b := range whole {
			whole[b] -= some[b]
		}
	}
}
