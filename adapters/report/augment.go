package report

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/training"
)

// NewFrauds writes made as CSV, with each row labelled as the labels spell a fraud.
// Its columns follow the order of header, which may name others too.
func NewFrauds(w io.Writer, header []string, made *fraud.Table, labels *fraud.Labels) error {
	label := fraud.Column{Name: labels.Column, Text: &fraud.Text{Values: []string{labels.Fraud}, Codes: make([]int32, made.N)}}
	columns := append([]fraud.Column{label}, made.Columns...)
	slices.SortFunc(columns, func(a, b fraud.Column) int { return slices.Index(header, a.Name) - slices.Index(header, b.Name) })

	out, cells := bufio.NewWriter(w), make([]string, len(columns))
	for j, column := range columns {
		cells[j] = cell(column.Name)
	}
	fmt.Fprintln(out, strings.Join(cells, ","))
	for i := range made.N {
		for j, column := range columns {
			cells[j] = cellAt(column, i)
		}
		fmt.Fprintln(out, strings.Join(cells, ","))
	}
	return out.Flush()
}

func cellAt(column fraud.Column, row int) string {
	if column.Text != nil {
		return cell(column.Text.At(row))
	}
	switch x := column.Numbers[row]; {
	case fraud.IsMissing(x):
		return ""
	case (x == 0 || x == 1) && column.Flags[int(x)] != "":
		return column.Flags[int(x)]
	default:
		return strconv.FormatFloat(float64(x), 'f', -1, 32) // a count keeps all its digits
	}
}

// Trial writes how like real frauds an augmenter's rows are. t is nil if that could
// not be measured.
func Trial(w io.Writer, t *training.Trial) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if t == nil {
		fmt.Fprintf(table, "their quality was not measured, since holding some frauds out takes at least %d\n", training.FewestToMeasure)
		return table.Flush()
	}
	fmt.Fprintf(table, "a separate fit on %d of the frauds, with %d held out, gives:\n", t.Trained, t.HeldOut)
	fmt.Fprintf(table, "shape\t%.3f\t1 is best\n", t.Shape)
	fmt.Fprintf(table, "correlation\t%.3f\t1 is best\n", t.Correlation)
	fmt.Fprintf(table, "detection\t%.3f\t0.5 is best, and 1 is always found out\n", t.Detection)
	if math.IsNaN(t.Novelty) {
		fmt.Fprint(table, "novelty\tnone\tmost of the real frauds repeat each other\n")
	} else {
		fmt.Fprintf(table, "novelty\t%.3f\t1 is best, and 0 is copying\n", t.Novelty)
	}
	return table.Flush()
}

// withAndWithout sets a scorer's test figures beside those that it has with no new frauds.
func withAndWithout(w io.Writer, with *training.Report, a *training.Augmentation) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\nin %s mode\trecall\tprecision\tF1\tPR-AUC\n", with.Modes[0].Mode)
	row := func(title string, r *training.Report) {
		m := r.Modes[0]
		fmt.Fprintf(table, "%s\t%.4f\t%.4f\t%.4f\t%.4f\n", title, m.Recall, m.Precision, m.F1, r.PRAUC)
	}
	row(fmt.Sprintf("with %d rows from %s", a.Rows, a.Augmenter), with)
	row("without", a.TestWithout)
	return table.Flush()
}
