package report

import (
	"fmt"
	"io"

	"github.com/fraudd/fraudd/core/training"
)

// Outcome writes how one scorer's training came out.
func Outcome(w io.Writer, scorer string, o *training.Outcome) error {
	fmt.Fprintf(w, "%s: trained", scorer)
	if o.Model.Parameters > 0 {
		fmt.Fprintf(w, " %d parameters", o.Model.Parameters)
	}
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
	if err := Metrics(w, o.Test); err != nil || o.Augmentation == nil {
		return err
	}
	return withAndWithout(w, o.Test, o.Augmentation)
}
