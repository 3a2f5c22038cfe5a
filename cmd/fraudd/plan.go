package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/pflag"

	"github.com/fraudd/fraudd/adapters/report"
	"github.com/fraudd/fraudd/core/training"
)

// planFlags say how DATA is split and weighed.
type planFlags struct {
	training.Options
	split  string
	period periodFlags
}

func (f *planFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.split, "split", "70/15/15", "the `PERCENTAGES` of training, validation and test rows")
	flags.Uint64Var(&f.Seed, "seed", 1, "the `N` that decides the split and all chance in training")
	flags.Float64Var(&f.LegitWeight, "legit-weight", 1, "each legitimate row stands for `W`, because they were subsampled")
	f.period.add(flags, "use")
}

// resolve checks the flags and completes the options from them.
func (f *planFlags) resolve(a *app) (err error) {
	if f.Shares, err = training.ParseShares(f.split); err != nil {
		return fmt.Errorf("--split: %w", err)
	}
	if err := checkLegitWeight(f.LegitWeight); err != nil {
		return err
	}
	f.Keep, f.Ignored = a.Data.Keep, a.Data.Ignore
	f.Period, err = f.period.in(a.Data.Timezone)
	return err
}

func checkLegitWeight(w float64) error {
	if !(w >= 1e-6 && w <= 1e6) {
		return fmt.Errorf("--legit-weight: %v is not from 0.000001 to 1000000; give the real number of legitimate rows over the number in DATA", w)
	}
	return nil
}

// plan reads DATA and makes it ready for training.
func (a *app) plan(path string, opts training.Options) (*training.Plan, error) {
	// Training's memory is a few large arrays, which cost the collector next to nothing,
	// so there is no call to let garbage double it.
	debug.SetGCPercent(25)
	file, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var data training.Data
	switch err := a.recognise(file, true); {
	case err != nil:
		return nil, err
	case file.isLog():
		if data, err = a.featurise(file, !opts.Unsupervised); err != nil {
			return nil, err
		}
	case opts.Unsupervised:
		stop := a.watch(file, "reading")
		data.Table, err = file.AnyTable(a.cmd.Context())
		if stop(); err != nil {
			return nil, err
		}
	default:
		if data.Table, err = a.table(file); err != nil {
			return nil, err
		}
	}
	plan, err := training.Prepare(data, opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	report.Plan(a.cmd.ErrOrStderr(), plan)
	return plan, nil
}
