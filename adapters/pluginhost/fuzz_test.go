package pluginhost

import (
	"io"
	"slices"
	"testing"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/time/rate"

	"github.com/fraudd/fraudd/core/fuzztest"
)

// What a plugin prints comes to the same, however it is cut into writes.
func FuzzOutput(f *testing.F) {
	f.Add([]byte(`{"@level":"error","@message":"lost","rows":1e6,"at":{"k":[null]}}`+"\n\nno end"), uint8(7), true)
	f.Add([]byte("panic: boom\r\n\ngoroutine 1\n"), uint8(0), false)
	f.Fuzz(func(t *testing.T, printed []byte, writeSize uint8, asJSON bool) {
		fuzztest.Budget(t, 1<<20+4000*len(printed))
		log := hclog.New(&hclog.LoggerOptions{Output: io.Discard, Level: hclog.Trace, JSONFormat: asJSON})
		lastLine := func(size int) string {
			o := output{ration: &ration{log: log, bytes: rate.NewLimiter(rate.Inf, 0)}}
			w := o.stderr()
			for piece := range slices.Chunk(printed, size) {
				if n, err := w.Write(piece); n != len(piece) || err != nil || len(w.line) >= maxLine {
					t.Fatalf("%d of %d bytes were taken, and %d are held: %v", n, len(piece), len(w.line), err)
				}
			}
			w.flush()
			return o.last
		}
		if got, want := lastLine(1+int(writeSize)), lastLine(maxLine); got != want && len(printed) < maxLine {
			t.Errorf("the last line is %q, want %q", got, want)
		}
	})
}
