package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/scoring"
)

func newFeatures() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "features [LOG]",
		Short: "Print features as blocks that a config takes",
		Long: "Features prints those that the config works out for each payment, or with a LOG, those that train would start from.\n" +
			"A block that is pasted into a config and changed replaces the built-in feature of that name.",
		Example: "  fraudd features -c model/fraudd.hcl\n  fraudd features payments.csv",
		Args:    atMostOneFile,
	}
	s := newSettings(cmd).withData().withFeatures()
	cmd.RunE = s.runs(func(a *app, args []string) (err error) {
		var definitions []feature.Definition
		if len(args) == 1 {
			definitions, err = a.featuresFor(args[0])
		} else {
			err = a.withScorers(func(service *scoring.Service) error {
				judge, _, err := a.judge(service)
				if err == nil {
					definitions = judge.Features.Defined()
				}
				return err
			})
		}
		if err == nil {
			_, err = cmd.OutOrStdout().Write(config.MarshalFeatures(definitions))
		}
		return err
	})
	return cmd
}

func (a *app) featuresFor(path string) ([]feature.Definition, error) {
	file, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	log, err := a.readLog(file, false)
	if err != nil {
		return nil, err
	}
	return a.trainingFeatures(feature.ProfileOf(log)), nil
}

// trainingFeatures returns the built-in features, with the config's own in their place or after them.
func (a *app) trainingFeatures(profile *feature.Profile) []feature.Definition {
	all := slices.Clone(a.Data.Features.For(profile))
	for _, own := range a.Features {
		if i := slices.IndexFunc(all, func(d feature.Definition) bool { return d.Name == own.Name }); i >= 0 {
			all[i] = own
		} else {
			all = append(all, own)
		}
	}
	return all
}
