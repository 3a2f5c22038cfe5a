package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/htmlreport"
	"github.com/fraudd/fraudd/adapters/modeldir"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/training"
)

// reportFlag is where to write a command's page, or "" for nowhere.
type reportFlag struct{ path string }

func newReportFlag(flags *pflag.FlagSet) *reportFlag {
	f := new(reportFlag)
	flags.StringVar(&f.path, "report", "", "also draw the results in `FILE.html`")
	return f
}

// check finds out, before the work, whether the page could be saved, and without harm
// to the files that the command reads.
func (f *reportFlag) check(inputs ...string) error {
	if f.path == "" {
		return nil
	}
	err := checkReplaceable(f.path, inputs...)
	if err == nil {
		err = modeldir.Check(filepath.Dir(f.path), nil, true)
	}
	if err != nil {
		return fmt.Errorf("--report: %w; name another file", err)
	}
	return nil
}

// checkReplaceable returns an error if something is at path that a page must not replace.
func checkReplaceable(path string, inputs ...string) error {
	old, err := os.Lstat(path)
	switch {
	case os.IsPathSeparator(path[len(path)-1]) || err == nil && !old.Mode().IsRegular():
		return fmt.Errorf("%s is a folder, link or device", path)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case old.Mode().Perm()&0o200 == 0:
		return fmt.Errorf("%s is read-only", path)
	}
	isOld := func(info fs.FileInfo, err error) bool { return err == nil && os.SameFile(info, old) }
	inUse := isOld(os.Stdin.Stat()) || isOld(os.Stdout.Stat())
	for _, input := range inputs {
		inUse = inUse || isOld(os.Stat(input))
	}
	if inUse {
		return fmt.Errorf("the report would replace %s, which this command uses", path)
	}
	return nil
}

// save writes the page whole or not at all, if one was asked for.
func (f *reportFlag) save(draw func() ([]byte, error)) error {
	if f.path == "" {
		return nil
	}
	page, err := draw()
	if err == nil {
		err = modeldir.Save(filepath.Dir(f.path), []modeldir.File{{Name: filepath.Base(f.path), Data: page}})
	}
	if err != nil {
		return fmt.Errorf("--report: %w", err)
	}
	return nil
}

// makeDoWith passes over a failure that cost a study only some of its parts, since the
// models and their figures are sound without those.
func (a *app) makeDoWith(study *training.Study, err error) error {
	if err == nil || study == nil || a.cmd.Context().Err() != nil {
		return err
	}
	a.cmd.PrintErrf("the report lacks some of its figures: %v\n", err)
	return nil
}

// cards describes a running scorer, and then the stages below it.
func (a *app) cards(scorer *scoring.Scorer) (cards []htmlreport.Card, err error) {
	declared := a.declared()
	for _, part := range scorer.Parts() {
		if slices.ContainsFunc(cards, func(c htmlreport.Card) bool { return c.Name == part.Name }) {
			continue
		}
		s := declared[slices.IndexFunc(declared, func(s config.Scorer) bool { return s.Name == part.Name })]
		card := htmlreport.Card{Name: s.Name, Plugin: s.Plugin, Digest: part.Digest, Starter: s.Default}
		if part.Origin != nil {
			if card.Model, _, err = a.fit(s); err != nil {
				return nil, err
			}
		}
		cards = append(cards, card)
	}
	return cards, nil
}

// dataName is what a page calls DATA. It leaves out the folder, since pages get passed on.
func dataName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return filepath.Base(path)
}
