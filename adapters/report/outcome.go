package report

import (
	"cmp"
	"fmt"
	"io"

	"github.com/fraudd/fraudd/core/rule"
	"github.com/fraudd/fraudd/core/training"
)

// Stage writes in short how the training of an ensemble's stage came out.
func Stage(w io.Writer, scorer string, o *training.Outcome) error {
	trained(w, scorer, o)
	if book := o.Model.Rules; book != nil && len(book.Rules) == 0 {
		fmt.Fprint(w, ", and no rule survived")
	} else if book != nil {
		fmt.Fprintf(w, ", with rules that fraudd rules prints")
	}
	if o.Test != nil {
		fmt.Fprintf(w, "; alone, its PR-AUC on the test rows is %.4f", o.Test.PRAUC)
	}
	if _, err := fmt.Fprintln(w); err != nil || o.Seeds == nil {
		return err
	}
	prauc := o.Seeds.Figures[0]
	fmt.Fprintf(w, "  over %d seeds it is %.4f, with a deviation of %.4f\n", len(prauc.Values), prauc.Mean, prauc.Deviation)
	for _, r := range o.Seeds.Recurrence {
		fmt.Fprintf(w, "  %s is in the rules of %d\n", rule.Plain.Name(r.Input), r.Seeds)
	}
	return nil
}

func trained(w io.Writer, scorer string, o *training.Outcome) {
	fmt.Fprintf(w, "%s: trained", scorer)
	if o.Model.Parameters > 0 {
		fmt.Fprintf(w, " %d parameters", o.Model.Parameters)
	}
}

// Outcome writes how one scorer's training came out.
func Outcome(w io.Writer, scorer string, o *training.Outcome) error {
	trained(w, scorer, o)
	if o.Folds > 0 {
		fmt.Fprintf(w, ", calibrated with %d folds", o.Folds)
	}
	err := tested(w, o)
	if err == nil && o.Model.Rules != nil {
		fmt.Fprintln(w)
		err = Rules(w, o.Model.Rules)
	}
	if err == nil && o.Seeds != nil {
		err = seeds(w, o.Seeds)
	}
	return err
}

// tested ends the line that Outcome began.
func tested(w io.Writer, o *training.Outcome) error {
	switch {
	case o.Model.Origin.Unlabelled:
		_, err := fmt.Fprintln(w, " with no labels, so it is not tested, its score is no probability, and each mode flags a fixed share of rows like these")
		return err
	case o.Test == nil:
		_, err := fmt.Fprintln(w, "; not tested, for want of test rows with each class")
		return err
	case o.Model.Origin.Refit:
		fmt.Fprint(w, "; before the refit on all rows, the test rows gave:\n\n")
	default:
		fmt.Fprint(w, "; the test rows give:\n\n")
	}
	if err := cmp.Or(Metrics(w, o.Test), funnel(w, o.Funnel)); err != nil || o.Augmentation == nil {
		return err
	}
	return withAndWithout(w, o.Test, o.Augmentation)
}
