package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/scoring"
)

// startJudge starts all that a daemon decides with. Its mistakes are [config.Problems].
func (a *app) startJudge() (*deciding.Judge, error) {
	scorers, err := a.service(a.Scorers)
	if err != nil {
		return nil, err
	}
	if a.Scorer(a.Policy.Scorer) == nil { // which the config has reported
		return nil, scorers.Close()
	}
	judge, _, err := a.judge(scorers)
	if err != nil {
		return nil, cmp.Or(err, scorers.Close())
	}
	var problems config.Problems
	for _, rival := range a.Rivals() {
		if err := a.tryRival(judge, rival); err != nil {
			problems = append(problems, a.RivalProblems(rival, err)...)
		}
	}
	if err := judge.CheckRetention(a.Store.Retention); err != nil {
		problems = append(problems, a.StoreProblem(err, "retention"))
	}
	if err := problems.Err(); err != nil {
		return nil, cmp.Or(err, judge.Close())
	}
	return judge, nil
}

// tryRival gives a rival processes of its own, so that it can neither delay nor fail a live call.
func (a *app) tryRival(judge *deciding.Judge, rival config.Rival) (err error) {
	cfg := new(*a.Config)
	if rival.From != "" {
		if cfg, err = config.Load(withBuiltins(config.Sources{File: rival.From})); err != nil {
			return err
		}
	}
	cfg.Policy = config.Policy{Scorer: cmp.Or(rival.Scorer, cfg.Policy.Scorer), Mode: cmp.Or(rival.Mode, a.Policy.Mode), OnFailure: a.Policy.OnFailure}
	if cfg.Rules = a.Rules; cfg.Scorer(cfg.Policy.Scorer) == nil {
		return fmt.Errorf("%s has no scorer %q", rival.From, cfg.Policy.Scorer)
	}
	other := a.with(cfg)
	other.log, other.rival = a.log.Named(rival.Name), rival.Name
	scorers, err := other.service(other.deciders())
	if err != nil {
		return err
	}
	return errors.Join(a.checkDelay(scorers.Policy()), judge.Try(deciding.Rival{Name: rival.Name, Scorers: scorers, Share: rival.Share}))
}

// checkDelay refuses a rival whose features of past fraud would not be those that it learned from.
func (a *app) checkDelay(scorer *scoring.Scorer) error {
	if origin := scorer.Origin; origin != nil && origin.Log != nil && origin.Log.LabelDelay != a.Data.LabelDelay {
		return fmt.Errorf("scorer %q learned with a label delay of %.4gd, and the policy's is %.4gd; train it again with that",
			scorer.Name, origin.Log.LabelDelay.Hours()/24, a.Data.LabelDelay.Hours()/24)
	}
	return nil
}
