package report

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// IsTerminal reports whether a person is watching w.
func IsTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Watch shows a bar on w, if that is a terminal, until stop is called, and then
// clears it. done gives the share of the work that is done, or less than 0 if that
// is unknown. Work that ends quickly shows nothing.
func Watch(w io.Writer, what string, done func() float64) (stop func()) {
	if !IsTerminal(w) {
		return func() {}
	}
	const steps = 1000
	stopped := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		var bar *progressbar.ProgressBar
		// A bar that cannot be drawn is no reason to stop the work, so errors are dropped.
		for tick := time.Tick(150 * time.Millisecond); ; {
			select {
			case <-stopped:
				if bar != nil {
					_ = bar.Clear()
				}
				return
			case <-tick:
			}
			share := done()
			if bar == nil {
				bar = newBar(w, what, steps, share >= 0)
			}
			_ = bar.Set(min(max(int(share*steps), 0), steps-1))
		}
	})
	return sync.OnceFunc(func() {
		close(stopped)
		watching.Wait()
	})
}

func newBar(w io.Writer, what string, steps int, known bool) *progressbar.ProgressBar {
	if !known {
		steps = -1
	}
	return progressbar.NewOptions(steps,
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetDescription(what),
		progressbar.OptionSetWidth(30),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionSetSpinnerChangeInterval(0),
	)
}

// Wait is Watch for work whose length is not known.
func Wait(w io.Writer, what string) (stop func()) {
	return Watch(w, what, func() float64 { return -1 })
}
