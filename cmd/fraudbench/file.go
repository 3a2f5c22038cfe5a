package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"time"
)

// file times scoring a large CSV file, from a program's start to its exit.
func (l *lab) file(ctx context.Context) error {
	big := l.path("big.csv")
	if err := l.run(ctx, "train", l.pathOf(ulb), "--label", ulb.read.Label, "--plugin", "kestrel", "--out", l.path("ulb")); err != nil {
		return err
	}
	size, err := l.resample(big, wholeULB)
	if err != nil {
		return err
	}
	ours, err := l.timeScoring(func() *exec.Cmd { return command(ctx, l.fraudd, "score", big, "-c", l.path("ulb/fraudd.hcl")) })
	if err != nil {
		return err
	}
	fastest, theirs := "", math.Inf(1)
	for _, reader := range []string{"Polars", "pyarrow"} {
		took, err := l.timeScoring(func() *exec.Cmd { return l.peer(ctx, "score_file.py", reader, big) })
		if err != nil {
			return err
		}
		if took < theirs {
			fastest, theirs = reader, took
		}
	}
	printTimes(fmt.Sprintf("`fraudd score` on a %d MB CSV file", size/1e6), ours, fastest+" with ONNX Runtime", theirs)
	return nil
}

// resample writes rows drawn from the ULB subset, and returns their size.
func (l *lab) resample(to string, rows int) (int, error) {
	text, err := l.text(ulb)
	if err != nil {
		return 0, err
	}
	lines := slices.Collect(bytes.Lines(text))
	drawn, rng := slices.Clone(lines[0]), rand.New(rand.NewPCG(1, 1))
	for range rows {
		drawn = append(drawn, lines[1+rng.IntN(len(lines)-1)]...)
	}
	return len(drawn), os.WriteFile(to, drawn, 0o600)
}

// timeScoring returns the best time of a program that must print a line for each row.
func (l *lab) timeScoring(program func() *exec.Cmd) (float64, error) {
	best := math.Inf(1)
	for range rounds {
		scores, err := os.Create(l.path("scores.csv"))
		if err != nil {
			return 0, err
		}
		cmd := program()
		cmd.Stdout, cmd.Stderr = scores, os.Stderr
		start := time.Now()
		err = cmd.Run()
		best = min(best, time.Since(start).Seconds())
		written, readErr := os.ReadFile(scores.Name())
		if err := errors.Join(err, readErr, scores.Close()); err != nil {
			return 0, fmt.Errorf("%s: %w", cmd, err)
		}
		if lines := bytes.Count(written, []byte("\n")); lines != wholeULB+1 {
			return 0, fmt.Errorf("%s wrote %d lines", cmd, lines)
		}
	}
	return best, nil
}
