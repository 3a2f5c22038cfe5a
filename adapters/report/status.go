package report

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// Status tells how work with no end is going, until stop is called. On a terminal it keeps one line
// up to date, and clears it. Elsewhere it writes a line each minute.
func Status(w io.Writer, line func() string) (stop func()) {
	const clearLine = "\r\x1b[K"
	before, after, every := "", "\n", time.Minute
	if IsTerminal(w) {
		before, after, every = clearLine, "", 250*time.Millisecond
	}
	stopped := make(chan struct{})
	var telling sync.WaitGroup
	telling.Go(func() {
		for tick := time.Tick(every); ; {
			select {
			case <-stopped:
				fmt.Fprint(w, before)
				return
			case <-tick:
				fmt.Fprint(w, before, line(), after)
			}
		}
	})
	return func() {
		close(stopped)
		telling.Wait()
	}
}
