package htmlreport

import "github.com/fraudd/fraudd/core/training"

// funnel shows how rows went through a chain.
func funnel(f *training.Funnel) section {
	if f == nil {
		return section{}
	}
	stages := table{
		Header:  []string{"Stage", "Rows seen", "Rows cleared", "Frauds missed", "Of them avoidable", "Budget for those", "Share of rows seen"},
		Reading: "A miss is avoidable if the whole ensemble flags the row in any mode. The budget is a share of all frauds. These rows are not weighted.",
	}
	for _, stage := range f.Stages {
		if g := stage.Gating; g != nil {
			stages.add(stage.Name, count(stage.Seen), count(g.Cleared), count(g.Missed), count(g.Avoidable), percent(g.MissBudget))
		} else {
			stages.add(stage.Name, count(stage.Seen), "", "", "", "")
		}
		stages.last().Strip = bar(float64(stage.Seen) / float64(f.Stages[0].Seen))
	}
	s := section{Title: "The funnel", Text: []string{"The gates settle " + percent(f.Settled) + " of the rows, which the later stages then never see."}, Tables: []table{stages}}
	if f.UngatedPRAUC > 0 {
		s.Text = append(s.Text, "Running every stage on every row gives a PR-AUC of "+figure(f.UngatedPRAUC)+".")
	}
	return s
}
