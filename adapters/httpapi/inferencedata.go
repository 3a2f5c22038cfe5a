package httpapi

import (
	"errors"
	"fmt"

	"github.com/go-faster/jx"

	"github.com/fraudd/fraudd/core/scoring"
)

// jsonData is a tensor's values in an array whose syntax is sound: flat, or with an array for each row.
type jsonData struct {
	array jx.Raw
	// reader takes each value as /v1/score would, whatever the tensor's datatype.
	reader scoreRequest
}

func (j *jsonData) Count(width int) (n int, _ error) {
	d := &j.reader.decoder
	d.ResetBytes(j.array)
	defer d.ResetBytes(j.array)
	for row, nested := 0, false; stepToValue(d); row++ {
		if nested = nested || row == 0 && d.Next() == jx.Array; nested != (d.Next() == jx.Array) {
			return 0, errors.New("its data mixes values with arrays; send it flat, or with an array for each row")
		}
		if !nested {
			n++
			_ = d.Skip()
			continue
		}
		for stepToValue(d) {
			if n++; d.Next() == jx.Array {
				return 0, fmt.Errorf("row %d of its data holds an array, where a value should be", row)
			}
			_ = d.Skip()
		}
		if got := n - row*width; got != width {
			return 0, fmt.Errorf("row %d of its data has %d values, but its shape calls for %d", row, got, width)
		}
	}
	return n, nil
}

func (j *jsonData) Next(batch *scoring.Batch, field *scoring.Field) error {
	d := &j.reader.decoder
	if !stepToValue(d) { // a row has ended
		stepToValue(d)
	}
	if d.Next() == jx.Array {
		stepToValue(d)
	}
	j.reader.batch = batch
	return j.reader.decodeValue(field)
}

// stepToValue steps over a bracket or a comma, and reports whether there is one.
func stepToValue(d *jx.Decoder) bool {
	ok, _ := d.Elem()
	return ok
}
