package porttest

import (
	"context"
	"fmt"

	"github.com/fraudd/fraudd/core/fraud"
)

// These remedies serve several suites.
const (
	countSteps  = "Report steps that rise from 1 to at most their number, or report none."
	heedContext = "Return the context's error once it is done."
)

func ignore(fraud.Progress) {}

// stepWatch notes the first report that is out of order.
type stepWatch struct {
	last  int
	wrong error
}

func (w *stepWatch) report(p fraud.Progress) {
	if w.wrong == nil && (p.Step <= w.last || p.Step > p.Steps) {
		w.wrong = fmt.Errorf("it reported step %d of %d after step %d", p.Step, p.Steps, w.last)
	}
	w.last = p.Step
}

// stopsWhenCancelled cancels some work at its first report.
func stopsWhenCancelled(ctx context.Context, work func(context.Context, func(fraud.Progress)) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	err := work(ctx, func(fraud.Progress) { cancel() })
	if ctx.Err() == nil { // it reported nothing, so it can only be cancelled beforehand
		cancel()
		err = work(ctx, ignore)
	}
	return wantCancelled(err)
}
