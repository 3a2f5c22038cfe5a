package main

import (
	"context"
	"embed"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/fraudd/fraudd/core/fraud"
)

//go:embed peers/*.py
var peers embed.FS

// peer returns one of the Python programs, which finds its files in the lab.
func (l *lab) peer(ctx context.Context, script string, args ...string) *exec.Cmd {
	return command(ctx, l.python, append([]string{l.path("peers/" + script)}, args...)...)
}

// peerSeconds is the argument that tells a peer how long to time for.
func (l *lab) peerSeconds() string { return fmt.Sprint(l.duration.Seconds()) }

// figures runs a peer that prints its measurements as a JSON object.
func (l *lab) figures(ctx context.Context, script string, args ...string) (named map[string]float64, _ error) {
	out, err := output(l.peer(ctx, script, args...))
	if err == nil {
		err = json.Unmarshal(out, &named)
	}
	return named, err
}

// share leaves an array in the lab for the peers, as little-endian bytes.
func share[T float32 | int32](l *lab, name string, values []T) error {
	raw, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		return err
	}
	return os.WriteFile(l.path(name), raw, 0o600)
}

func (l *lab) shareJob(job fraud.Job) error {
	return errors.Join(share(l, "rows.f32", job.Train.Rows.Numbers), share(l, "labels.i32", job.Train.Labels))
}

// collect reads the n numbers that a peer left in the lab.
func collect[T float32 | float64](l *lab, name string, n int) ([]T, error) {
	raw, err := os.ReadFile(l.path(name))
	if err != nil {
		return nil, err
	}
	values := make([]T, n)
	_, err = binary.Decode(raw, binary.LittleEndian, values)
	return values, err
}
