// Package porttest holds one contract suite for each port, which every
// implementation runs, and [Linear], a trainer that needs no process.
package porttest

import (
	"context"
	"testing"
	"time"
)

// Check is one promise of a port. A suite is a list of them, which can run in any order.
type Check struct {
	// Name states the promise.
	Name string
	// Run says in plain words how the promise was broken, or returns nil.
	Run func(ctx context.Context) error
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
			if err := check.Run(ctx); err != nil {
				t.Error(err)
			}
		})
	}
}
