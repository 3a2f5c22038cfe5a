package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
)

func counted(rows int) string {
	var content strings.Builder
	content.WriteString("n,half,label,note\n")
	for n := range rows {
		fmt.Fprintf(&content, "%d,%d.5,%d,%s\n", n, n, n%2, padding)
	}
	return content.String()
}

func TestStreamKeepsOrderAndReportsProgress(t *testing.T) {
	const rows = 40_000
	content := counted(rows)
	fromFile, err := open(t, content, Options{})
	must(t, err)
	fromPipe, err := Open("-", strings.NewReader(zipped(content)), Options{})
	must(t, err)
	for _, f := range []*File{fromFile, fromPipe} {
		n, batches := 0, 0
		must(t, f.Stream(t.Context(), numeric("HALF", "n"), fraud.TwoClasses(), func(batch *fraud.Table) error {
			for row := range batch.N {
				if batch.Columns[0].Numbers[row] != float32(n)+0.5 || batch.Columns[1].Numbers[row] != float32(n) || batch.Labels.Of[row] != int32(n%2) {
					return fmt.Errorf("row %d is wrong", n)
				}
				n++
			}
			batches++
			return nil
		}))
		if n != rows || batches < 3 {
			t.Errorf("%s: %d rows in %d batches", f.Name(), n, batches)
		}
	}
	done, total := fromFile.Progress()
	equal(t, [2]int64{done, total}, [2]int64{int64(len(content)), int64(len(content))})
	_, total = fromPipe.Progress()
	equal(t, total, 0)
	_, err = fromFile.Table(t.Context())
	wantError(t, err, "read already")
}

func TestStreamMatchesNames(t *testing.T) {
	rows, err := streamed(t, "a,A,B\n1,2,3\n", Options{Label: "gone", Ignore: []string{"also gone"}}, numeric("A", "a", "b"), nil)
	must(t, err)
	equal(t, rows, "2 1 3\n")
	_, err = streamed(t, "Ab,aB\n1,2\n", Options{}, numeric("ab"), nil)
	wantError(t, err, `both "Ab" and "aB" could be column "ab"`)
	_, err = streamed(t, "v1,amuont\n1,2\n", Options{}, numeric("v1", "amount"), nil)
	wantError(t, err, `did you mean "amuont"?`)
}

func TestStreamReturnsTheErrorOfYield(t *testing.T) {
	f, err := open(t, counted(40_000), Options{})
	must(t, err)
	equal(t, f.Stream(t.Context(), numeric("n"), nil, func(*fraud.Table) error { return io.EOF }), io.EOF)
}

// Each row is written only after the one before it has been seen, and the pipe is
// still open when the stream is cancelled.
func TestSlowPipe(t *testing.T) {
	for _, c := range []struct{ header, row string }{{"Title\nn,m\n", "%d,0\n"}, {"", `{"n":%d}` + "\n"}} {
		r, w := io.Pipe()
		defer w.Close()
		go fmt.Fprintf(w, c.header+c.row, 0)
		f, err := Open("-", r, Options{})
		must(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		var seen []float32
		err = f.Stream(ctx, numeric("n"), nil, func(batch *fraud.Table) error {
			if seen = append(seen, batch.Columns[0].Numbers...); len(seen) == 3 {
				cancel()
			} else {
				go fmt.Fprintf(w, c.row, len(seen))
			}
			return nil
		})
		cancel()
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want a cancellation", err)
		}
		equal(t, fmt.Sprint(seen), "[0 1 2]")
	}
}

func TestStreamAllocatesNothingForARow(t *testing.T) {
	const rows = 40_000
	content := counted(rows)
	allocations := testing.AllocsPerRun(1, func() {
		f, err := Open("-", strings.NewReader(content), Options{})
		must(t, err)
		must(t, f.Stream(t.Context(), numeric("n", "half"), fraud.TwoClasses(), func(*fraud.Table) error { return nil }))
	})
	if allocations > rows/10 {
		t.Errorf("%v allocations for %d rows", allocations, rows)
	}
}

func BenchmarkStream(b *testing.B) {
	content := "a,b,c,d\n" + strings.Repeat("1.19185711131486,-0.0823608088155687,0.448154078460911,149.62\n", 500_000)
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		f, err := Open("-", strings.NewReader(content), Options{})
		if err == nil {
			err = f.Stream(b.Context(), numeric("a", "b", "c", "d"), nil, func(*fraud.Table) error { return nil })
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
