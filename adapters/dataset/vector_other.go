//go:build !amd64 || purego

package dataset

func appendFields(cells []span, text []byte, from, end int, separator byte) []span {
	return appendFieldsGo(cells, text, from, end, separator)
}

func scanDecimals(out []float32, text []byte, cells []span, step int, mark byte) int {
	return scanDecimalsGo(out, text, cells, step, mark)
}
