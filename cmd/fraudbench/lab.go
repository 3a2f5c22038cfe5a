package main

import (
	"bytes"
	"context"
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

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/modelfile"
	"github.com/fraudd/fraudd/adapters/pluginhost"
	"github.com/fraudd/fraudd/core/scoring"
)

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

// output runs fraudd, and returns what it prints.
func (l *lab) output(ctx context.Context, args ...string) ([]byte, error) {
	return output(command(ctx, l.fraudd, args...))
}

func (l *lab) run(ctx context.Context, args ...string) error {
	_, err := l.output(ctx, args...)
	return err
}

// builtIn returns one of fraudd's own plugins, with some settings in JSON or none.
func (l *lab) builtIn(name string, settings []byte) *pluginhost.Plugin {
	return pluginhost.New(pluginhost.Spec{Name: name, Command: []string{l.fraudd, "serve-plugin", name}, Settings: settings}, hclog.NewNullLogger())
}

// model reads a scorer's, from the folder of the lab that it was trained into.
func (l *lab) model(folder, scorer string) (*scoring.Model, error) {
	path := filepath.Join(l.dir, folder, scorer+modelfile.Extension)
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return modelfile.Unmarshal(path, file)
}

// simulate writes the default log of simulated payments.
func (l *lab) simulate(ctx context.Context, path string) error {
	log, err := l.output(ctx, "simulate")
	if err != nil {
		return err
	}
	return os.WriteFile(path, log, 0o600)
}

// scores returns the last model's score of each row of a file.
func (l *lab) scores(ctx context.Context, path string) (scores []float32, err error) {
	printed, err := l.output(ctx, "score", path, "-c", l.path("model/fraudd.hcl"))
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
