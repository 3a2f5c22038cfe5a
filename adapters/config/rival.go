package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
)

// Rival is a scorer on trial, as a shadow or as the challenger.
type Rival struct {
	Name string
	// From is the config that declares the scorer, or "" for this one.
	From string
	// Scorer is "" for that of From's policy, and Mode for this policy's.
	Scorer string
	Mode   policy.Mode
	// Share is that of the accounts which a challenger decides for, and 0 for a shadow.
	Share float64
}

const shadowBlock, challengerBlock = "shadow", "challenger"

func rivalBlocks(block string, rivals *[]Rival, dir string) blockType {
	return labelled(block, rivals, func(r *Rival) *string { return &r.Name }, func(r *Rival) []attribute {
		attributes := []attribute{path("from", &r.From, dir), text("scorer", &r.Scorer, parseName), text("mode", &r.Mode, policy.ParseMode)}
		if block == challengerBlock {
			share := scalar("share", &r.Share, parseShare, nil)
			share.get = func() cty.Value { return cty.NumberFloatVal(r.Share) }
			attributes = append(attributes, share)
		}
		return attributes
	})
}

func parseShare(s string) (float64, error) {
	share, err := strconv.ParseFloat(s, 64)
	if err != nil || !(share > 0 && share <= 1) {
		return 0, fmt.Errorf("%q is not a share; write a number above 0 and up to 1, as in 0.05 for one account in twenty", s)
	}
	return share, nil
}

// Rivals returns the shadows and the challenger.
func (c *Config) Rivals() []Rival { return slices.Concat(c.Shadows, c.Challengers) }

// RivalProblems places each line of an error at a rival's block.
func (c *Config) RivalProblems(r Rival, err error) (problems Problems) {
	block := shadowBlock
	if r.Share > 0 {
		block = challengerBlock
	}
	for line := range strings.Lines(err.Error()) {
		problems.addOnce(Problem{c.places.of(block, r.Name), fmt.Sprintf("%s %q: %s", block, r.Name, strings.TrimSpace(line))})
	}
	return problems
}

// checkRivals takes out of c those that are unusable.
func (l *loader) checkRivals(c *Config, flawed map[string]bool) {
	taken := map[string]bool{fraud.Champion: true}
	checkName := func(block, name string) {
		if folded := strings.ToLower(name); taken[folded] {
			l.problems.add(c.places.of(block, name), "%s %q: the name is taken; shadows, shadow rules and the challenger each need their own, and not %q", block, name, fraud.Champion)
		} else {
			taken[folded] = true
		}
	}
	unusable := func(block string) func(Rival) bool {
		return func(r Rival) bool {
			at, before := c.places.of(block, r.Name), len(l.problems)
			checkName(block, r.Name)
			switch scorers := c.scorerNames(); {
			case flawed[join(block, r.Name)]:
				return true
			case block == challengerBlock && r.Share == 0:
				l.problems.add(at, "challenger %q: there is no share; add share = 0.05 for one account in twenty", r.Name)
			case r.From == "" && r.Scorer == "" && r.Mode == "":
				l.problems.add(at, `%s %q: it is no different from the policy; add from = "DIR/fraudd.hcl", scorer = "NAME" or a mode`, block, r.Name)
			case r.From == "" && r.Scorer != "" && !slices.Contains(scorers, r.Scorer):
				l.problems.add(c.places.of(block, r.Name, "scorer"), "%s %q: unknown scorer %q%s", block, r.Name, r.Scorer, suggest(r.Scorer, scorers))
			}
			return len(l.problems) > before
		}
	}
	for i := 1; i < len(c.Challengers); i++ {
		name := c.Challengers[i].Name
		l.problems.add(c.places.of(challengerBlock, name), "challenger %q: there can be only one; make this one a shadow", name)
	}
	c.Shadows = slices.DeleteFunc(c.Shadows, unusable(shadowBlock))
	c.Challengers = slices.DeleteFunc(c.Challengers, unusable(challengerBlock))
	for _, rule := range c.Rules {
		if rule.Shadow {
			checkName("rule", rule.Name)
		}
	}
}
