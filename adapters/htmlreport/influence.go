package htmlreport

import (
	"fmt"
	"strings"

	"github.com/fraudd/fraudd/core/training"
)

const mostDrops = 15

func influence(in *training.Influence, r *training.Report) section {
	s := section{Title: "Inputs that matter"}
	if in == nil {
		s.Text = []string{"They were not measured, since the scorer has none or failed on shuffled rows."}
		return s
	}
	merit, rows := "PR-AUC", "all "+several(in.Rows, "row")
	if r.Detection == nil {
		merit = "classes' mean PR-AUC"
	}
	if in.Rows < r.Rows {
		rows = "a weighted sample of " + several(in.Rows, "row")
	}
	s.Text = []string{fmt.Sprintf("Each input in turn was shuffled among the rows, to see how much the scorer leans on it. With none shuffled, the %s on %s is %s.", merit, rows, figure(in.PRAUC))}
	t := table{
		Header: []string{"Input", "PR-AUC lost", "Against the largest"},
		Reading: "Inputs that say the same thing cover for each other, so a small loss does not make one useless. " +
			"Small differences are chance, and none of this shows a cause.",
	}
	largest := max(in.Drops[0].Lost, 1e-4)
	if len(in.Drops) > mostDrops {
		s.Text = append(s.Text, fmt.Sprintf("These are the %d largest of %d losses.", mostDrops, len(in.Drops)))
	}
	for _, drop := range in.Drops[:min(len(in.Drops), mostDrops)] {
		line := row{Name: drop.Inputs[0], Cells: []string{strings.TrimPrefix(signed(drop.Lost, 4), "+")}, Strip: bar(drop.Lost / largest)}
		if n := len(drop.Inputs); n > 1 {
			line.Name, line.Tag = line.Name+" to "+drop.Inputs[n-1], several(n, "input")+" together"
		}
		t.Rows = append(t.Rows, line)
	}
	s.Tables = []table{t}
	return s
}
