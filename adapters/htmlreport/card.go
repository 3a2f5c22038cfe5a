package htmlreport

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/training"
)

// Card says what one scorer is.
type Card struct {
	Name, Plugin string
	// Model is nil for a scorer that fraudd did not train. Its settings are then not shown, since
	// they may hold a secret.
	Model *scoring.Model
	// Digest is that of its model, or "".
	Digest string
	// Starter marks a model that came with fraudd.
	Starter bool
}

func (f findings) card() section {
	s := section{Title: "Model card", Sheets: []sheet{f.data}}
	if f.Cards[0].Model != nil {
		s.Sheets = append(s.Sheets, recipe(f.origin()))
	}
	s.Sheets = append(s.Sheets, f.limits())
	for _, c := range f.Cards {
		s.Sheets = append(s.Sheets, c.sheet())
	}
	return s
}

func trainingData(name string, plan *training.Plan, augmenter *Augmenter) sheet {
	s := sheet{Title: "Data"}
	s.add("File", name)
	s.add("Rows", count(plan.Rows.N))
	part := func(title string, rows []int) {
		if len(rows) > 0 {
			s.add(title, extent(plan.Extent(rows)))
		}
	}
	part("Training", plan.Split.Train)
	part("Validation", plan.Split.Validation)
	part("Label gap", plan.Split.Gap)
	part("Test", plan.Split.Test)
	if augmenter != nil {
		s.add("Made up", several(augmenter.Rows, "fraud")+" from "+augmenter.Name+", for training alone")
	}
	for _, o := range plan.Omitted {
		s.add("Left out", "“"+o.Column+"”, which "+o.Why)
	}
	return s
}

func evaluatedData(name string, e Evaluated) sheet {
	s := sheet{Title: "Data"}
	s.add("File", name)
	s.add("Evaluated", extent(e.Study.Extent))
	if e.Unlabelled > 0 {
		s.add("Passed over", several(e.Unlabelled, "row")+" with no settled label")
	}
	s.add("Digest", e.Digest)
	return s
}

func recipe(o scoring.Origin) sheet {
	s := sheet{Title: "How it was trained"}
	how := "at random within each class"
	if o.Log != nil {
		how = "by time"
		s.add("Learned from", "a log, "+dates(o.Log.Learned))
		s.add("Label delay", fmt.Sprintf("%.4g days", o.Log.LabelDelay.Hours()/24))
	} else {
		s.add("Learned from", "a table")
	}
	s.add("Split", fmt.Sprintf("%.4g/%.4g/%.4g, %s", 100*o.Split[0], 100*o.Split[1], 100*o.Split[2], how))
	s.add("Seed", fmt.Sprint(o.Seed))
	if o.LegitWeight != 1 {
		s.add("Weight", fmt.Sprintf("each legitimate row counts %v times", o.LegitWeight))
	}
	if o.Unlabelled {
		s.add("Labels", "none")
	}
	if o.Refit {
		s.add("Refit", "on all rows, after the test")
	}
	s.add("Data's digest", o.Digest)
	return s
}

func (c Card) sheet() sheet {
	s := sheet{Title: c.Name}
	if c.Model == nil {
		s.add("Plugin", c.Plugin+", which fraudd did not train")
		s.add("Digest", c.Digest)
		return s
	}
	s.add("Plugin", strings.TrimSpace(c.Plugin+" "+c.Model.PluginVersion))
	if c.Model.Parameters > 0 {
		s.add("Parameters", count(c.Model.Parameters))
	}
	s.add("Digest", c.Digest)
	var settings map[string]json.RawMessage
	_ = json.Unmarshal(c.Model.Settings, &settings) // anything but an object has none to show
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		var value bytes.Buffer
		_ = json.Compact(&value, settings[key]) // it has just been parsed
		s.Settings = append(s.Settings, pair{key, fraud.HideCards(value.String())})
	}
	return s
}

func (f findings) limits() sheet {
	s := sheet{Title: "Limits", Wide: true}
	if f.report == nil {
		s.add("Not tested", "How often it is right, and what its mistakes cost, are unknown.")
		return s
	}
	s.add("Change", "The figures hold for rows like these. The world changes, and the intervals do not cover that, so test again on fresh rows.")
	if f.report.Detection != nil {
		s.add("Labels", "They are taken as true. A fraud that nobody reported counts as a good "+f.noun()+".")
		if f.hasReviewClass() {
			s.add("Review class", "A "+f.noun()+" that is labelled review counts as good, since it was no fraud.")
		}
		s.add("Decisions", "A review may go either way, and a thief who is stopped may try something else. Neither is counted.")
	}
	if origin := f.origin(); f.Cards[0].Model != nil && origin.Log == nil {
		s.add("The split", "A table is split at random. If its rows share customers or follow each other in time, that flatters the test.")
	}
	if f.backtest == nil {
		s.add("Rules", "Those of a config have no part in these figures. On a log, eval counts them.")
	}
	s.add("Fairness", "Nothing here checks whether some groups of people are flagged more than others.")
	return s
}
