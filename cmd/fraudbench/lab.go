package main

import (
	"bytes"
	"context"
	"embed"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/dataset"
	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/training"
)

//go:embed peers/*.py
var peers embed.FS

const (
	day = 24 * time.Hour
	// labelDelay is fraudd's default.
	labelDelay = 7 * day
)

// lab is a scratch folder, and the programs that are measured in it.
type lab struct {
	python, fraudd, data string
	duration             time.Duration
	dir                  string
}

// runs sets the lab up for a command that has peers, and clears it away afterwards.
func (l *lab) runs(measure func(context.Context) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if l.python == "" {
			return errors.New("name the peers' Python with --python or FRAUDD_PYTHON; docs/performance.md says how to install it")
		}
		return l.runsAlone(measure)(cmd, args)
	}
}

// runsAlone is runs for a command that needs no Python.
func (l *lab) runsAlone(measure func(context.Context) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) (err error) {
		if l.dir, err = os.MkdirTemp("", "fraudbench"); err != nil {
			return err
		}
		defer os.RemoveAll(l.dir)
		if err := os.CopyFS(l.dir, peers); err != nil {
			return err
		}
		if l.fraudd == "" {
			l.fraudd = l.path("fraudd")
			if _, err := output(command(cmd.Context(), "go", "build", "-o", l.fraudd, "github.com/fraudd/fraudd/cmd/fraudd")); err != nil {
				return err
			}
		}
		return measure(cmd.Context())
	}
}

func (l *lab) path(name string) string { return filepath.Join(l.dir, name) }

// command returns a program that is asked to stop, not killed, once ctx is done, so
// that it can stop its own children.
func command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 15 * time.Second
	return cmd
}

// peer returns one of the Python programs, which finds its files in the lab.
func (l *lab) peer(ctx context.Context, script string, args ...string) *exec.Cmd {
	return command(ctx, l.python, append([]string{l.path("peers/" + script)}, args...)...)
}

// output runs a program, and puts its complaints in the error.
func output(cmd *exec.Cmd) ([]byte, error) {
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, &complaints)
	}
	return out, nil
}

// simulate writes the default log of simulated payments.
func (l *lab) simulate(ctx context.Context, path string) error {
	log, err := output(command(ctx, l.fraudd, "simulate"))
	if err != nil {
		return err
	}
	return os.WriteFile(path, log, 0o600)
}

// scores returns the last model's score of each row of a file.
func (l *lab) scores(ctx context.Context, path string) (scores []float32, err error) {
	printed, err := output(command(ctx, l.fraudd, "score", path, "-c", l.path("model/fraudd.hcl")))
	if err != nil {
		return nil, err
	}
	header, written, _ := strings.Cut(string(printed), "\n")
	column := slices.Index(strings.Split(header, ","), "score")
	for line := range strings.Lines(written) {
		score, err := strconv.ParseFloat(strings.Split(line, ",")[column], 32)
		if err != nil {
			return nil, err
		}
		scores = append(scores, float32(score))
	}
	return scores, nil
}

// figures runs a peer that prints its measurements as a JSON object.
func figures(cmd *exec.Cmd) (map[string]float64, error) {
	out, err := output(cmd)
	if err != nil {
		return nil, err
	}
	var named map[string]float64
	return named, json.Unmarshal(out, &named)
}

// share leaves an array in the lab for the peers, as little-endian bytes.
func share[T float32 | int32](l *lab, name string, values []T) error {
	raw, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		return err
	}
	return os.WriteFile(l.path(name), raw, 0o600)
}

// plan prepares a file as fraudd train does by default, to give a peer the same rows.
func plan(ctx context.Context, path string, opts dataset.Options, seed uint64) (*training.Plan, error) {
	file, err := dataset.Open(path, nil, opts)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := read(ctx, file, config.CardFeatures)
	if err != nil {
		return nil, err
	}
	return training.Prepare(data, training.Options{Shares: training.Shares{0.7, 0.15, 0.15}, Seed: seed, LegitWeight: 1})
}

// read returns a table as it is, and of a log the given features.
func read(ctx context.Context, file *dataset.File, features config.FeatureSet) (training.Data, error) {
	mapping, err := file.Mapping()
	if err != nil {
		return training.Data{}, err
	}
	if mapping == nil {
		table, err := file.Table(ctx)
		return training.Data{Table: table}, err
	}
	log, err := file.Log(ctx, true)
	if err != nil {
		return training.Data{}, err
	}
	profile := feature.ProfileOf(log)
	return training.Featurise(ctx, log, profile, feature.Library{Definitions: features.For(profile), LabelDelay: labelDelay}, config.CardFeatures.For(nil))
}
