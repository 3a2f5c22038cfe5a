package report

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/fraudd/fraudd/core/rule"
	"github.com/fraudd/fraudd/core/training"
)

func seeds(w io.Writer, s *training.Seeds) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\nOver seeds %d to %d, of which the first gave the model that is kept:\n\n", s.Seeds[0], s.Seeds[len(s.Seeds)-1])
	fmt.Fprint(table, "on the test rows\tmean\tdeviation\tlowest\thighest\n")
	for _, f := range s.Figures {
		fmt.Fprintf(table, "%s\t%.4f\t%.4f\t%.4f\t%.4f\n", f.Title, f.Mean, f.Deviation, slices.Min(f.Values), slices.Max(f.Values))
	}
	if len(s.Recurrence) > 0 {
		fmt.Fprint(table, "\ninput\tin the rules of\n")
	}
	for _, r := range s.Recurrence {
		fmt.Fprintf(table, "%s\t%d of %d seeds\n", rule.Plain.Name(r.Input), r.Seeds, len(s.Seeds))
	}
	return table.Flush()
}
