// Package porttest holds one contract suite for each port, which every
// implementation runs, and [Linear], a trainer that needs no process.
package porttest

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"testing" // go-plugin links it into every binary anyway
	"time"
)

// Check is one promise of a port. A suite is a list of them, which can run in any order.
type Check struct {
	// Name states the promise.
	Name string
	// Run says in plain words how the promise was broken, or returns nil.
	Run func(ctx context.Context) error
	// Remedy tells a plugin's author how to keep it.
	Remedy string
	Kind   Kind
}

// Kind says whom a promise binds.
type Kind int

const (
	// Binding holds for every implementation.
	Binding Kind = iota
	// InProcess is binding too, but for a plugin it is the host that keeps it.
	InProcess
	// Advised may be broken, at a cost that the remedy names.
	Advised
)

type blockingError struct{ error }

func (e blockingError) Unwrap() error { return e.error }

// Blocking marks a failure that the other checks would only repeat. It leaves nil as it is.
func Blocking(err error) error {
	if err == nil {
		return nil
	}
	return blockingError{err}
}

// Blocks reports whether [Blocking] marked err.
func Blocks(err error) bool {
	_, blocks := errors.AsType[blockingError](err)
	return blocks
}

// checkTimeout turns a hang into the failure of one check.
const checkTimeout = 2 * time.Minute

// Run runs each check as a subtest.
func Run(t *testing.T, checks []Check) {
	t.Helper()
	for _, check := range checks {
		t.Run(check.Name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), checkTimeout)
			defer cancel()
			say := t.Errorf
			if check.Kind == Advised {
				say = t.Logf
			}
			if err := check.Run(ctx); err != nil {
				say("%v\n%s", err, check.Remedy)
			}
		})
	}
}

// together runs n calls at once, and returns the error of the first that has one.
func together(n int, do func(i int) error) error {
	errs := make([]error, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { errs[i] = do(i) })
	}
	group.Wait()
	return cmp.Or(errs...)
}
