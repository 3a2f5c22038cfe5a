package dataset

import (
	"errors"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/parquet-go/parquet-go"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/fuzztest"
)

// refused reports whether there is an error, which must name the file.
func refused(t *testing.T, err error) bool {
	t.Helper()
	if err != nil && !strings.HasPrefix(err.Error(), "standard input:") {
		t.Errorf("%q does not name the file", err)
	}
	return err != nil
}

func unzippedSize(content string) int {
	z, err := gzip.NewReader(strings.NewReader(content))
	if err != nil {
		return len(content)
	}
	size, _ := io.Copy(io.Discard, z)
	return len(content) + int(size)
}

// Any text is either refused by name or read into columns of one length.
func FuzzRead(f *testing.F) {
	for _, content := range savedOtherwise(f) {
		f.Add(content)
	}
	f.Add(timed("2024-03-25T13:00:00.5+01:00", "Mar 25th, 24 3:00 pm", "13/2/2024", "1711371600"))
	f.Add("Date,Time,Card No,Amount,lat,lon\n2024-03-05,09:00,4,2.5,1,2\n2024-03-05,09:01,4,3,,\n")
	f.Add(`{"time":1711371600,"account":"a","amount":"$1,234.50","attributes":{"tags":[1,{}]},"label":null}` + "\n")
	f.Add(zipped("x;label\n1,5e3;0\n(2);1\n"))
	f.Fuzz(func(t *testing.T, content string) {
		size := unzippedSize(content)
		fuzztest.Budget(t, 16*blockSize+2000*size+100*min(size*size, maxCells))
		file, err := Open("-", strings.NewReader(content), Options{})
		if refused(t, err) {
			return
		}
		defer file.Close()
		if mapping, err := file.Mapping(); !refused(t, err) && mapping != nil {
			if log, err := file.Log(t.Context(), false); !refused(t, err) {
				for _, e := range entriesOf(log) {
					if e.Time.IsZero() || e.Account == "" || math.IsNaN(e.Amount) || math.IsInf(e.Amount, 0) {
						t.Errorf("%+v is not a payment", e)
					}
				}
			}
			return
		}
		if table, err := file.Table(t.Context()); !refused(t, err) {
			equal(t, strings.Count(spell(table), "\n"), len(table.Labels.Of))
		}
	})
}

// A few bytes of Parquet can rightly hold any number of rows, so only the first are read.
func FuzzParquet(f *testing.F) {
	rows, _ := parquetRows(5)
	f.Add(asParquet(f, rows, parquet.DataPageVersion(1), parquet.MaxRowsPerRowGroup(3)))
	f.Add(asParquet(f, rows, parquet.Compression(&parquet.Snappy)))
	f.Add(asParquet(f, rows, parquet.Compression(&parquet.Gzip)))
	f.Add(asParquet(f, rows, parquet.Compression(&parquet.Lz4Raw)))
	f.Fuzz(func(t *testing.T, content string) {
		fuzztest.Budget(t, 64<<20+2000*len(content))
		file, err := Open("-", strings.NewReader(content), Options{})
		if refused(t, err) {
			return
		}
		defer file.Close()
		var fields []fraud.Field
		for _, name := range file.Columns() {
			fields = append(fields, fraud.Field{Name: name, Text: true})
		}
		enough := errors.New("standard input: enough")
		refused(t, file.Stream(t.Context(), fields, nil, func(batch *fraud.Table) error {
			for _, c := range batch.Columns {
				equal(t, len(c.Text.Codes), batch.N)
			}
			return enough
		}))
	})
}
