package dataset

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/spelling"
)

// An export of payments that met a shadow or a challenger has the challenger's name, and then
// shadowParts for each shadow, as in shadows.april.score.
const challengerColumn, shadowPrefix = "challenger", "shadows."

var shadowParts = [...]string{".decision", ".score", ".rule"}

// shadowColumns holds, by name, the first column of each shadow of an export.
type shadowColumns map[string]int

func (s shadowColumns) add(o *fraud.Outcome) {
	if o == nil {
		return
	}
	if o.Challenger != "" {
		s[fraud.Champion] = 0
	}
	for _, shadow := range o.Shadows {
		s[shadow.Name] = 0
	}
}

// place puts the columns right behind the outcome's.
func (s shadowColumns) place(header []string) []string {
	if len(s) > 0 {
		header = append(header, challengerColumn)
	}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		s[name] = len(header)
		for _, part := range shadowParts {
			header = append(header, shadowPrefix+name+part)
		}
	}
	return header
}

// fill leaves out a shadow that has no column, which has come since the export began.
func (s shadowColumns) fill(cells []string, o *fraud.Outcome) {
	if o == nil || len(s) == 0 {
		return
	}
	cells[len(logFields)+len(outcomeColumns)] = spelling.Guard(o.Challenger)
	for _, shadow := range o.Shadows {
		if at, ok := s[shadow.Name]; ok {
			cells[at], cells[at+1], cells[at+2] = string(shadow.Decision), formatScore(shadow.Score), spelling.Guard(shadow.Rule)
		}
	}
}

func formatScore(score float32) string {
	if fraud.IsMissing(score) {
		return ""
	}
	return strconv.FormatFloat(float64(score), 'g', -1, 32)
}

// trialColumns returns those that say how the payments were decided, if the file has shadows.
func (f *File) trialColumns() (scores, texts []int) {
	if !slices.Contains(f.columns, challengerColumn) || !f.IsExport() {
		return nil, nil
	}
	for i, column := range f.columns {
		switch isShadow := strings.HasPrefix(column, shadowPrefix); {
		case column == "score", isShadow && strings.HasSuffix(column, ".score"):
			scores = append(scores, i)
		case column == "rule", column == challengerColumn, isShadow:
			texts = append(texts, i)
		}
	}
	return scores, texts
}

func (r *logReader) setRecordedApart() {
	l, own := r.log, len(r.log.features)-r.scores
	l.recorded = make(map[string]fraud.Column)
	for _, scores := range l.features[own:] {
		l.recorded[scores.Name] = scores
	}
	for column, d := range r.recorded {
		name := r.file.columns[column]
		l.recorded[cmp.Or(authorNamed(name), name)] = fraud.Column{Text: new(d.Text)}
	}
	l.features = l.features[:own]
}

func (l *Log) recordedText(column string, row int) string {
	if c := l.recorded[column]; c.Text != nil {
		return c.Text.At(row)
	}
	return ""
}

// Trials returns each shadow that the log has recorded, which only an export does.
func (l *Log) Trials() []fraud.Trial {
	text := func(column string) func(int) string {
		return func(row int) string { return l.recordedText(column, row) }
	}
	side := func(name, prefix string, decision func(int) string) func(int) fraud.Shadow {
		scores, rule := l.recorded[prefix+"score"].Numbers, text(prefix+"rule")
		return func(row int) fraud.Shadow {
			s := fraud.Shadow{Name: name, Decision: fraud.Decision(valueOf(fieldDecision, decision(row))), Score: fraud.Missing(), Rule: rule(row)}
			if scores != nil {
				s.Score = scores[row]
			}
			return s
		}
	}
	var trials []fraud.Trial
	for _, column := range slices.Sorted(maps.Keys(l.recorded)) {
		if prefix, ok := strings.CutSuffix(column, shadowParts[0]); ok {
			name := strings.TrimPrefix(prefix, shadowPrefix)
			trials = append(trials, fraud.Trial{
				Name: name, Challenger: text(challengerColumn), Shadow: side(name, prefix+".", text(column)),
				Live: side("", "", func(row int) string { return string(l.At(row).Decision) }),
			})
		}
	}
	return trials
}
