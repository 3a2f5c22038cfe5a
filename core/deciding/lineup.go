package deciding

import (
	"slices"
	"time"

	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/scoring"
)

// Lineup is what a person is shown of a judge. It has no card number in the clear.
type Lineup struct {
	Live      Contender      `json:"live"`
	Rivals    []Contender    `json:"rivals"`
	OnFailure fraud.Decision `json:"on_failure"`
	Rules     []ShownRule    `json:"rules"`
	// Features holds those behind the live decisions, a challenger's too.
	Features []feature.Definition `json:"features"`
	// Given names the inputs that only a payment's own features can supply.
	Given      []string      `json:"given,omitempty"`
	LabelDelay time.Duration `json:"label_delay"`
	Zone       string        `json:"zone"`
}

// Contender is the policy's own scorer, or a [Rival].
type Contender struct {
	Name    string            `json:"name,omitempty"`
	Share   float64           `json:"share,omitempty"`
	Scorer  string            `json:"scorer"`
	Mode    policy.Mode       `json:"mode"`
	Scorers []scoring.Outline `json:"scorers"`
}

// ShownRule is a [policy.Rule].
type ShownRule struct {
	Name     string         `json:"name"`
	When     string         `json:"when"`
	Decision fraud.Decision `json:"decision"`
	Shadow   bool           `json:"shadow,omitempty"`
}

// Lineup describes the judge as it is now.
func (j *Judge) Lineup() Lineup {
	l := Lineup{
		Live: j.contender(), Rivals: []Contender{}, OnFailure: j.OnFailure, Rules: []ShownRule{},
		Features: append([]feature.Definition{}, j.Features.Defined()...), Given: j.Features.Unmade(),
		LabelDelay: j.Features.LabelDelay, Zone: zoneOf(j.Features).String(),
	}
	for _, rival := range j.rivals {
		c := rival.contender()
		if rival == j.challenger {
			c.Share, l.Features = j.share, append(l.Features, rival.Features.Defined()...)
		}
		l.Rivals = append(l.Rivals, c)
	}
	for _, r := range j.rules {
		l.Rules = append(l.Rules, ShownRule{r.Name, fraud.HideCards(r.When), r.Decision, r.Shadow})
	}
	for i := range l.Features {
		d := &l.Features[i]
		d.Value, d.Of, d.Where, d.By = fraud.HideCards(d.Value), fraud.HideCards(d.Of), fraud.HideCards(d.Where), slices.Clone(d.By)
		for k, part := range d.By {
			d.By[k] = fraud.HideCards(part)
		}
	}
	return l
}

func (j *Judge) contender() Contender {
	c := Contender{Name: j.name, Scorer: j.Default, Mode: j.Mode}
	for _, scorer := range j.Scorers {
		c.Scorers = append(c.Scorers, scorer.Outline())
	}
	return c
}
