package report

import (
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/fraudd/fraudd/core/training"
)

// funnel writes how rows went through a chain, or nothing for nil.
func funnel(w io.Writer, f *training.Funnel) error {
	if f == nil {
		return nil
	}
	timed := f.Stages[0].Seconds > 0
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "\nstage\trows seen\trows cleared\tfrauds missed\tof them avoidable")
	if timed {
		fmt.Fprint(table, "\ttime")
	}
	for _, stage := range f.Stages {
		fmt.Fprintf(table, "\n%s\t%d\t", stage.Name, stage.Seen)
		if g := stage.Gating; g != nil {
			fmt.Fprintf(table, "%d\t%d\t%d, with a budget of %.3g%% of all frauds", g.Cleared, g.Missed, g.Avoidable, 100*g.MissBudget)
		} else {
			fmt.Fprint(table, "-\t-\t-")
		}
		if timed {
			fmt.Fprintf(table, "\t%v", time.Duration(stage.Seconds*float64(time.Second)).Round(time.Microsecond))
		}
	}
	fmt.Fprintln(table)
	if f.Stages[0].Gating != nil {
		fmt.Fprintf(table, "\nThe gates settle %.2f%% of the rows. A miss is avoidable if the whole ensemble flags the row in any mode.\n", 100*f.Settled)
		if f.UngatedPRAUC > 0 {
			fmt.Fprintf(table, "Running every stage on every row gives a PR-AUC of %.4f.\n", f.UngatedPRAUC)
		}
	}
	return table.Flush()
}
