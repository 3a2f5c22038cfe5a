package dataset

import (
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
	"github.com/fraudd/fraudd/core/spelling"
)

// outcomeColumns follow the decision in an export. They are read back only to compare shadows with.
var outcomeColumns = []string{"score", "stage", "rule"}

// entryColumns start the header of every log that fraudd writes.
func entryColumns() []string {
	return slices.DeleteFunc(slices.Clone(logFields), func(field string) bool { return field == fieldDecision })
}

// WriteLog writes the standard fields of entries, as CSV that [File.Log] reads back without options.
func WriteLog(w io.Writer, entries iter.Seq[fraud.Entry]) error {
	out := csv.NewWriter(w)
	cells := entryColumns()
	_ = out.Write(cells) // the error stays, and comes again
	for e := range entries {
		if err := out.Write(appendEntry(cells[:0], e)); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// WriteRecords is [WriteLog] with the decisions, attributes, features and labels' authors too. It
// ranges over the records twice, once to find the columns. It writes every record that there was when it was
// called, and may leave out any that come later.
func WriteRecords(w io.Writer, records iter.Seq2[*fraud.Record, error]) error {
	began := time.Now()
	next, stop := iter.Pull2(records)
	defer stop()
	r, err, more := next()
	if err != nil {
		return err
	}
	attributes, features, shadows := extras{}, extras{}, shadowColumns{}
	for r, err := range records {
		if err != nil {
			return err
		}
		attributes.add(maps.Keys(r.Attributes))
		features.add(maps.Keys(r.Features))
		shadows.add(r.Outcome)
	}
	header := features.place(attributes.place(shadows.place(slices.Concat(logFields, outcomeColumns)), attributePrefix), featurePrefix)
	header = append(header, byColumn, keyColumn)

	out := csv.NewWriter(w)
	_ = out.Write(header) // the error stays, and comes again
	for cells := []string(nil); more; r, err, more = next() {
		if err != nil {
			return err
		}
		e := r.Entry()
		cells = appendOutcome(appendEntry(cells[:0], e), r.Outcome)
		cells = append(cells, make([]string, len(header)-len(cells))...)
		cells[len(cells)-2], cells[len(cells)-1] = spelling.Guard(e.LabelAuthor.By), spelling.Guard(e.LabelAuthor.Key)
		shadows.fill(cells, r.Outcome)
		if !fill(cells, attributes, r.Attributes, spelling.Guard) || !fill(cells, features, r.Features, formatFeature) {
			if r.Received.After(began) {
				continue
			}
			return errors.New("payments were deleted just as the export began; run it again")
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// extras holds the column of each attribute or feature, by its folded name.
type extras map[string]*extra

type extra struct {
	spelt  string
	column int
}

func (e extras) add(names iter.Seq[string]) {
	for spelt := range names {
		if e[name.Fold(spelt)] == nil {
			e[name.Fold(spelt)] = &extra{spelt: spelt}
		}
	}
}

// place gives each its column at the end of the header.
func (e extras) place(header []string, prefix string) []string {
	for _, folded := range slices.Sorted(maps.Keys(e)) {
		e[folded].column, header = len(header), append(header, prefix+e[folded].spelt)
	}
	return header
}

// fill reports whether every value has a column.
func fill[V string | float32](cells []string, columns extras, values map[string]V, format func(V) string) bool {
	for spelt, value := range values {
		at := columns[name.Fold(spelt)]
		if at == nil {
			return false
		}
		cells[at.column] = format(value)
	}
	return true
}

func appendEntry(cells []string, e fraud.Entry) []string {
	var lat, lon string
	if e.Place.Known {
		lat, lon = string(formatFloat(e.Place.Lat)), string(formatFloat(e.Place.Lon))
	}
	text, cardPresent := spelling.Guard, [...]string{fraud.Unknown: "", fraud.No: "false", fraud.Yes: "true"}[e.CardPresent]
	return append(cells,
		text(e.ID), formatTime(e.Time), text(e.Account), string(formatFloat(e.Amount)), text(e.Currency), text(e.Merchant), text(e.Category),
		text(e.Country), text(e.HomeCountry), lat, lon, cardPresent, text(e.Device), formatTime(e.AccountOpened), string(e.Label), formatTime(e.LabelTime))
}

func appendOutcome(cells []string, o *fraud.Outcome) []string {
	if o == nil {
		return cells
	}
	var score string
	if n := len(o.Probabilities); n > 0 {
		score = formatScore(o.Probabilities[n-1])
	}
	return append(cells, string(o.Decision), score, spelling.Guard(o.Stage), spelling.Guard(o.Rule))
}

// formatFeature gives enough digits to survive rounding twice.
func formatFeature(x float32) string { return strconv.FormatFloat(float64(x), 'g', 9, 32) }

func formatTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}
