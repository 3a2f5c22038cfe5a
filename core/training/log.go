package training

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/simulate"
)

// History is what a log knows of its rows besides their features.
type History struct {
	Times []time.Time
	// Accounts numbers each row's account.
	Accounts   []int
	LabelDelay time.Duration

	// losses holds the money of each fraud, by row.
	losses map[int]loss
	// simulated says that the log looks like one of [simulate.Log].
	simulated bool
	// set, profile and card are only there to train on.
	set     *feature.Set
	profile *feature.Profile
	card    []feature.Definition
}

// Day numbers the calendar day of a row.
func (h *History) Day(row int) int { return 366*h.Times[row].Year() + h.Times[row].YearDay() }

// Days counts those on which any of the rows fall.
func (h *History) Days(rows []int) int {
	days := make(map[int]bool)
	for _, row := range rows {
		days[h.Day(row)] = true
	}
	return len(days)
}

// period returns the whole seconds that hold some rows, which are in order of time.
func (h *History) period(rows []int) scoring.Period {
	return scoring.Period{From: h.Times[rows[0]], Until: h.Times[rows[len(rows)-1]].Truncate(time.Second).Add(time.Second)}
}

// Featurise replays a log into every input of the library, and the payments' own features.
// card holds the definitions of [feature.Card], which a model need not store.
func Featurise(ctx context.Context, log fraud.Log, profile *feature.Profile, library feature.Library, card []feature.Definition) (Data, error) {
	set := feature.NewSet(library)
	errs := []error{set.Inputs()}
	for _, own := range profile.Features {
		if !slices.ContainsFunc(library.Definitions, func(d feature.Definition) bool { return name.Fold(d.Name) == name.Fold(own) }) {
			errs = append(errs, set.Input(fraud.Field{Name: own}))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return Data{}, err
	}
	frame, err := set.Replay(ctx, log)
	if err != nil {
		return Data{}, err
	}
	data := FromLog(log, set.Table(frame), library.LabelDelay)
	data.History.set, data.History.profile, data.History.card = set, profile, card
	return data, nil
}

// FromLog gives a log's labels to the table of its features. If some of its payments have no
// label, those count as legitimate, unless they were stopped or reviewed, when nobody may ever
// have found out. All that are younger than the delay then count as unlabelled: among those,
// the labels that came early are a biased few.
func FromLog(log fraud.Log, table *fraud.Table, labelDelay time.Duration) Data {
	h := &History{Times: make([]time.Time, log.Len()), Accounts: make([]int, log.Len()), LabelDelay: labelDelay, losses: make(map[int]loss)}
	labels := &fraud.Labels{Classes: fraud.ThreeClasses(), Of: make([]int32, log.Len())}
	accounts := make(map[string]int)
	var latest time.Time
	partly := false
	for i := range log.Len() {
		entry := log.At(i)
		account, seen := accounts[entry.Account]
		if !seen {
			account = len(accounts)
			accounts[entry.Account] = account
		}
		h.Times[i], h.Accounts[i] = entry.Time, account
		if entry.Time.After(latest) {
			latest = entry.Time
		}
		if i == 0 {
			h.simulated = simulate.Resembles(entry.Transaction)
		}
		if entry.Label == fraud.Fraudulent {
			h.losses[i] = loss{entry.Amount, entry.Currency}
		}
		if entry.Label == "" {
			if partly = true; entry.Decision == "" || entry.Decision == fraud.Legitimate {
				entry.Label = fraud.Legitimate
			}
		}
		labels.Of[i] = int32(slices.Index(labels.Classes, string(entry.Label)))
	}
	for i, t := range h.Times {
		if partly && latest.Sub(t) < labelDelay {
			labels.Of[i] = fraud.Unlabelled
		}
	}
	if !slices.Contains(labels.Of, review) {
		labels = recode(labels, fraud.TwoClasses())
	}
	table.Labels = labels
	return Data{Table: table, History: h}
}

// chooseFeatures makes inputs of a log's features, and notes what they are made from. Those of
// the card always count, so that its twelve values can be sent to any model.
func (p *Plan) chooseFeatures(columns []fraud.Column) error {
	var names []string
	for _, column := range columns {
		input := inputOf(column, p.Split.Train)
		idle := column.Text == nil && constant(column.Numbers, p.Split.Train) ||
			column.Text != nil && (len(input.Vocabulary) == 0 || constant(column.Text.Codes, p.Split.Train))
		if idle && !slices.Contains(feature.Card(), column.Name) {
			p.Schema.Unused = append(p.Schema.Unused, column.Name)
		} else {
			p.Schema.Inputs, names = append(p.Schema.Inputs, input), append(names, column.Name)
		}
	}
	if names == nil {
		return errors.New("no feature varies among the training rows; declare one in a feature block, or use --features default")
	}
	if h := p.history; h.set != nil {
		used, origin := h.set.Only(names), p.origin.Log
		unused := func(field string) bool { return !used.Uses(field) }
		origin.Fields = slices.DeleteFunc(slices.Clone(h.profile.Some), unused)
		origin.Always = slices.DeleteFunc(append(origin.Always, h.profile.All...), unused)
		if slices.ContainsFunc(used.Defined(), func(d feature.Definition) bool {
			return !slices.ContainsFunc(h.card, func(c feature.Definition) bool { return c.Name == d.Name && c.Means(d) })
		}) {
			origin.Features = used.Defined()
		}
	}
	return nil
}
