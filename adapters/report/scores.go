package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
)

// ScoreColumns says which optional columns a file of scores has.
type ScoreColumns struct {
	ID, Reasons bool
}

// Scores writes one CSV row for each scored row.
type Scores struct {
	csv     *csv.Writer
	columns ScoreColumns
	record  []string
}

// NewScores starts a file of scores. Its header goes out with the first Flush.
func NewScores(w io.Writer, classes fraud.Classes, columns ScoreColumns) (*Scores, error) {
	var header []string
	if columns.ID {
		header = append(header, "id")
	}
	header = append(header, "score", "decision", "stage")
	for _, class := range classes {
		header = append(header, "p_"+class)
	}
	if columns.Reasons {
		header = append(header, "reasons")
	}
	s := &Scores{csv: csv.NewWriter(w), columns: columns}
	return s, s.csv.Write(header)
}

// Write adds a row.
func (s *Scores) Write(id string, r scoring.Result) error {
	record := s.record[:0]
	if s.columns.ID {
		record = append(record, inert(id))
	}
	score := number(r.Score)
	record = append(record, score, inert(string(r.Decision)), r.Stage)
	for _, p := range r.Probabilities {
		if p == r.Score {
			record = append(record, score)
		} else {
			record = append(record, number(p))
		}
	}
	if s.columns.Reasons {
		record = append(record, inert(reasonList(r.Reasons)))
	}
	s.record = record
	return s.csv.Write(record)
}

// Flush writes out all rows so far.
func (s *Scores) Flush() error {
	s.csv.Flush()
	return s.csv.Error()
}

// number gives the fewest digits that read back as the same float32.
func number(x float32) string { return strconv.FormatFloat(float64(x), 'g', -1, 32) }

func reasonList(reasons []scoring.Reason) string {
	parts := make([]string, len(reasons))
	for i, reason := range reasons {
		value := reason.Text
		if !fraud.IsMissing(reason.Number) {
			value = number(reason.Number)
		}
		parts[i] = fmt.Sprintf("%s=%s (%+.2f)", reason.Input, value, reason.Effect)
	}
	return strings.Join(parts, " | ")
}

// inert puts an apostrophe before text that a spreadsheet would run as a formula.
func inert(text string) string {
	if text == "" || !strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		return text
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return text
	}
	return "'" + text
}
