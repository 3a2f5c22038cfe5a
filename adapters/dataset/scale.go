package dataset

import (
	"math"
	"regexp"
	"strings"
)

// scale is how an amount is mapped: -COLUMN for a statement whose payments are
// negative, COLUMN/100 for cents, or both. Its zero value changes nothing.
type scale struct{ minus, column, per string }

var scaled = regexp.MustCompile(`(?s)^(-?)(.*?)(/10{1,9})?$`)

// amountScale is zero if all that the map gives is the name of a column.
func (f *File) amountScale() scale {
	for given, column := range f.opts.Map {
		if fieldNamed(given) != fieldAmount {
			continue
		}
		if i, _ := f.find(column); i == absent {
			parts := scaled.FindStringSubmatch(column)
			return scale{parts[1], parts[2], parts[3]}
		}
	}
	return scale{}
}

func (s scale) apply(amounts []float64) {
	divisor := math.Pow10(strings.Count(s.per, "0"))
	if s.minus != "" {
		divisor = -divisor
	}
	for i, amount := range amounts {
		if amount != 0 { // which would become -0
			amounts[i] = amount / divisor
		}
	}
}
