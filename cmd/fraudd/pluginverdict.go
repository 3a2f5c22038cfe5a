package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/fraudd/fraudd/ports/porttest"
)

// verifier runs checks and prints each outcome as it comes.
type verifier struct {
	out     io.Writer
	timeout time.Duration
	level   hclog.Level

	logged                 logTail
	passed, warned, failed int
}

func (v *verifier) verify(ctx context.Context, s *subject) {
	s.log = hclog.New(&hclog.LoggerOptions{Output: &v.logged, Level: v.level, DisableTime: true})
	fmt.Fprintln(v.out, s.title)
	if v.run(ctx, s.protocolChecks()) {
		fmt.Fprintf(v.out, "  it is %s %s, with the abilities: %s\n", s.info.Name, s.info.Version, strings.Join(abilityNames(s.info), ", "))
		v.run(ctx, s.contractChecks())
	}
	fmt.Fprintln(v.out)
}

// run reports whether it got to the end.
func (v *verifier) run(ctx context.Context, checks []porttest.Check) bool {
	for _, check := range checks {
		if check.Kind == porttest.InProcess {
			continue
		}
		bounded, cancel := context.WithTimeout(ctx, v.timeout)
		err := check.Run(bounded)
		blocks := porttest.Blocks(err) || err != nil && bounded.Err() != nil
		err = inTime(bounded, v.timeout, err)
		cancel()
		if ctx.Err() != nil {
			return false
		}
		v.print(check, err, blocks)
		if blocks {
			fmt.Fprintln(v.out, "  the other checks must wait until this is mended")
			return false
		}
	}
	return true
}

func (v *verifier) print(check porttest.Check, err error, blocks bool) {
	verdict, count := "FAIL", &v.failed
	switch {
	case err == nil:
		verdict, count = "ok", &v.passed
	case check.Kind == porttest.Advised && !blocks:
		verdict, count = "warn", &v.warned
	}
	*count++
	fmt.Fprintf(v.out, "  %-4s  %s\n", verdict, check.Name)
	if logged := v.logged.take(); err != nil {
		for line := range strings.Lines(fmt.Sprintf("%v\n%s\n%s", err, check.Remedy, logged)) {
			fmt.Fprint(v.out, "        ", line)
		}
	}
}

func (v *verifier) conclude(ctx context.Context) error {
	tally := fmt.Sprintf("%d passed, %d warned, %d failed", v.passed, v.warned, v.failed)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case v.failed > 0:
		return errors.New(tally)
	}
	_, err := fmt.Fprintln(v.out, tally)
	return err
}

// inTime puts into words an error that ctx's deadline caused.
func inTime(ctx context.Context, limit time.Duration, err error) error {
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("it did not finish within %v", limit)
	}
	return err
}

// logTail keeps the latest entries of a log. The checks provoke failures on purpose,
// so what a plugin logs is shown only beside a check that it fails.
type logTail struct {
	mu      sync.Mutex
	entries []string
}

// Write takes one entry, as hclog writes it.
func (t *logTail) Write(entry []byte) (int, error) {
	const kept = 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.entries = append(t.entries[max(len(t.entries)+1-kept, 0):], string(entry))
	return len(entry), nil
}

func (t *logTail) take() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.Join(t.entries, "")
	t.entries = nil
	return text
}
