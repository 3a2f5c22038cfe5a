package dataset

import (
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

// lookahead is how many entries decide the columns for attributes and features.
const lookahead = 10_000

// WriteLog writes entries as CSV that [File.Log] reads back without options. It
// ranges over them once, so every attribute and feature must occur among the
// first 10,000.
func WriteLog(w io.Writer, entries iter.Seq[fraud.Entry]) error {
	out := logWriter{csv: csv.NewWriter(w)}
	var first []fraud.Entry
	for e := range entries {
		var err error
		if len(first) == lookahead {
			err = out.write(e)
		} else if first = append(first, e); len(first) == lookahead {
			err = out.begin(first)
		}
		if err != nil {
			return err
		}
	}
	if len(first) < lookahead {
		if err := out.begin(first); err != nil {
			return err
		}
	}
	out.csv.Flush()
	return out.csv.Error()
}

type logWriter struct {
	csv                  *csv.Writer
	attributes, features []string
	record               []string
}

// begin writes the header that entries need, and then the entries.
func (w *logWriter) begin(entries []fraud.Entry) error {
	attributes, features := map[string]string{}, map[string]float32{}
	for _, e := range entries {
		maps.Copy(attributes, e.Attributes)
		maps.Copy(features, e.Features)
	}
	w.attributes, w.features = slices.Sorted(maps.Keys(attributes)), slices.Sorted(maps.Keys(features))
	header := slices.Clone(logFields)
	for _, name := range w.attributes {
		header = append(header, attributePrefix+name)
	}
	for _, name := range w.features {
		header = append(header, featurePrefix+name)
	}
	if err := w.csv.Write(header); err != nil {
		return err
	}
	for _, e := range entries {
		if err := w.write(e); err != nil {
			return err
		}
	}
	return nil
}

func (w *logWriter) write(e fraud.Entry) error {
	if !covers(w.attributes, e.Attributes) || !covers(w.features, e.Features) {
		return fmt.Errorf("payment %q has an attribute or feature that none of the first %d has", e.ID, lookahead)
	}
	var lat, lon string
	if e.Place.Known {
		lat, lon = string(formatFloat(e.Place.Lat)), string(formatFloat(e.Place.Lon))
	}
	cardPresent := [...]string{fraud.Unknown: "", fraud.No: "false", fraud.Yes: "true"}[e.CardPresent]
	w.record = append(w.record[:0],
		e.ID, formatTime(e.Time), e.Account, string(formatFloat(e.Amount)), e.Currency, e.Merchant, e.Category, e.Country, e.HomeCountry,
		lat, lon, cardPresent, e.Device, formatTime(e.AccountOpened), string(e.Label), formatTime(e.LabelTime))
	for _, name := range w.attributes {
		w.record = append(w.record, e.Attributes[name])
	}
	for _, name := range w.features {
		var cell string
		if x, ok := e.Features[name]; ok {
			cell = strconv.FormatFloat(float64(x), 'g', 9, 32) // enough digits to survive rounding twice
		}
		w.record = append(w.record, cell)
	}
	return w.csv.Write(w.record)
}

func covers[V any](sorted []string, m map[string]V) bool {
	for key := range m {
		if _, found := slices.BinarySearch(sorted, key); !found {
			return false
		}
	}
	return true
}

func formatTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}
