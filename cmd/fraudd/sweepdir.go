package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/modeldir"
)

// sweepDir is the folder that a sweep writes its config to.
type sweepDir struct {
	path  string
	force bool
	// source is the config that the sweep started from, or "".
	source string
}

func (d sweepDir) config() string { return filepath.Join(d.path, configName) }

// seal is the first line of a sweep's config, by which a later sweep knows that the
// rest is as it was written.
func seal(rest []byte) []byte {
	return fmt.Appendf(nil, "# Written by fraudd sweep, which may replace it unless it is edited (%.8x).\n", sha256.Sum256(rest))
}

// check finds out whether the config could be saved without loss.
func (d sweepDir) check() error {
	source, sourceErr := os.Stat(d.source)
	target, targetErr := os.Stat(d.config())
	if targetErr == nil && !d.force {
		const remedy = "choose another --out, or replace it with --force"
		if sourceErr == nil && os.SameFile(source, target) {
			return fmt.Errorf("%s is the config that the sweep starts from; %s", d.config(), remedy)
		}
		text, err := os.ReadFile(d.config())
		if err != nil {
			return err
		}
		if _, rest, _ := bytes.Cut(text, []byte("\n")); !bytes.HasPrefix(text, seal(rest)) {
			return fmt.Errorf("%s was not written by sweep, or has been edited since; %s", d.config(), remedy)
		}
	}
	return modeldir.Check(d.path, nil, false)
}

// save checks again, since a sweep may take hours.
func (d sweepDir) save(c *config.Config, splitFlags string) error {
	if err := d.check(); err != nil {
		return err
	}
	text := fmt.Appendf(nil, "# To keep the test rows unseen, train with %s\n\n%s", strings.ReplaceAll(splitFlags, "\n", " "), c.Marshal(d.path))
	return modeldir.Save(d.path, []modeldir.File{{Name: configName, Data: append(seal(text), text...), Private: c.MayHoldSecrets()}})
}
