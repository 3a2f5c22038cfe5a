package kernel

// lanes is the floats in the widest vector.
const lanes = 16

// Matrix is a view of numbers in row order. Each row is padded to whole vectors,
// so kernels have no tails to handle. They may write to the padding, and it never
// reaches a result.
type Matrix struct {
	data       []float32
	rows, cols int
}

// NewMatrix returns a matrix of zeros, with at least one row and one column.
func NewMatrix(rows, cols int) Matrix {
	m := Matrix{rows: rows, cols: cols}
	require(rows > 0 && cols > 0)
	m.data = make([]float32, rows*m.stride())
	return m
}

// Rows counts the rows.
func (m Matrix) Rows() int { return m.rows }

// Cols counts the columns.
func (m Matrix) Cols() int { return m.cols }

// Row returns row i, without copying it.
func (m Matrix) Row(i int) []float32 { return m.data[i*m.stride():][:m.cols:m.cols] }

// Slice returns rows from up to to, at least one, without copying them.
func (m Matrix) Slice(from, to int) Matrix {
	require(from < to && to <= m.rows)
	return Matrix{m.data[from*m.stride() : to*m.stride()], to - from, m.cols}
}

// Reshape returns a matrix of another shape in the memory of m, which must be
// large enough. Its values are whatever was there.
func (m Matrix) Reshape(rows, cols int) Matrix {
	m.rows, m.cols = rows, cols
	require(rows > 0 && cols > 0 && rows*m.stride() <= len(m.data))
	m.data = m.data[:rows*m.stride()]
	return m
}

// Floats returns a copy of the numbers in row order, with no padding.
func (m Matrix) Floats() []float32 {
	floats := make([]float32, 0, m.rows*m.cols)
	for i := range m.rows {
		floats = append(floats, m.Row(i)...)
	}
	return floats
}

// SetFloats is the inverse of [Matrix.Floats].
func (m Matrix) SetFloats(floats []float32) {
	require(len(floats) == m.rows*m.cols)
	for i := range m.rows {
		copy(m.Row(i), floats[i*m.cols:])
	}
}

// Transpose sets t = mᵀ.
func Transpose(t, m Matrix) {
	require(t.is(m.cols, m.rows))
	stride := m.stride()
	for j := range t.rows {
		row, column := t.Row(j), m.data[j:]
		for i := range row {
			row[i] = column[i*stride]
		}
	}
}

func (m Matrix) stride() int { return (m.cols + lanes - 1) &^ (lanes - 1) }

// is reports whether m has the given shape, and is not the zero Matrix.
func (m Matrix) is(rows, cols int) bool { return m.rows == rows && m.cols == cols && rows > 0 }
