package scoring

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
)

// Encoder turns named values into a scorer's rows. Training and every serving
// interface share it, so they cannot disagree. It is safe for concurrent use.
type Encoder struct {
	slots []slot
	// fields starts with one for each slot, in the same order.
	fields        []*Field
	exact, folded map[string]*Field
	// blank is one row with every value missing.
	blank fraud.Rows
}

// NewEncoder returns the encoder for a schema.
func NewEncoder(schema Schema) *Encoder {
	layout := schema.Layout()
	e := &Encoder{
		slots:  newSlots(schema.Inputs),
		exact:  make(map[string]*Field),
		folded: make(map[string]*Field),
		blank:  fraud.NewRows(1, len(layout.Numbers), len(layout.Texts)),
	}
	for i := range e.slots {
		s := &e.slots[i]
		s.erase(e.blank, 0)
		e.add(&Field{Field: fraud.Field{Name: s.Name, Text: s.takesText()}, slots: []int{i}})
	}
	for _, unused := range schema.Unused {
		if e.find(unused) == nil {
			e.add(&Field{Field: fraud.Field{Name: unused, Text: true}})
		}
	}
	for _, source := range feature.Sources() {
		if f := e.rawField(source); len(f.slots) > 0 && e.find(f.Name) == nil {
			e.add(f)
		}
	}
	return e
}

func (e *Encoder) add(f *Field) {
	e.fields = append(e.fields, f)
	e.exact[f.Name], e.folded[name.Fold(f.Name)] = f, f
}

func (e *Encoder) find(field string) *Field {
	if f, ok := e.exact[field]; ok {
		return f
	}
	return e.folded[name.Fold(field)]
}

// unknown explains that no field has that name.
func (e *Encoder) unknown(field string) error {
	var known []string
	for _, f := range e.fields {
		if len(f.slots) > 0 {
			known = append(known, f.Name)
		}
	}
	return fmt.Errorf("unknown input %.80q%s", field, cmp.Or(name.DidYouMean(field, known), "; the inputs are "+e.inputList()))
}

func (e *Encoder) inputList() string {
	const most = 30
	var names []string
	for _, s := range e.slots[:min(len(e.slots), most)] {
		names = append(names, s.Name)
	}
	if more := len(e.slots) - most; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}

// Fields chooses what to read from a file with these columns: each input under its
// own name, or else the raw value that it is made from. lacking names the inputs
// that the file has in neither form. They are among the fields all the same, so
// that the reader reports them.
func (e *Encoder) Fields(columns []string) (fields []fraud.Field, lacking []string) {
	offered := make(map[*Field]bool)
	for _, column := range columns {
		offered[e.find(column)] = true
	}
	filled := make([]bool, len(e.slots))
	for i := range e.slots {
		if filled[i] {
			continue
		}
		at := slices.IndexFunc(e.fields, func(f *Field) bool { return offered[f] && slices.Contains(f.slots, i) })
		if at < 0 {
			at, lacking = i, append(lacking, e.slots[i].Name)
		}
		for _, s := range e.fields[at].slots {
			filled[s] = true
		}
		fields = append(fields, e.fields[at].Field)
	}
	return fields, lacking
}

// erased returns n rows with every value missing, in the memory of old if it fits.
func (e *Encoder) erased(old fraud.Rows, n int) fraud.Rows {
	rows := e.blank
	rows.N = n
	rows.Numbers = slices.Grow(old.Numbers[:0], n*rows.Width)
	rows.Texts = slices.Grow(old.Texts[:0], n*rows.TextWidth)
	for range n {
		rows.Numbers = append(rows.Numbers, e.blank.Numbers...)
		rows.Texts = append(rows.Texts, e.blank.Texts...)
	}
	return rows
}

// Number reads back an input of an encoded row, by its index in [Scorer.Inputs].
func (e *Encoder) Number(rows fraud.Rows, row, input int) float32 {
	return rows.At(row, e.slots[input].at)
}

// Word is [Encoder.Number] for an input that takes text. One outside the vocabulary is "".
func (e *Encoder) Word(rows fraud.Rows, row, input int) string { return e.slots[input].text(rows, row) }

// CopyInput gives row i of to the value that an input has in row j of from.
func (e *Encoder) CopyInput(input int, to fraud.Rows, i int, from fraud.Rows, j int) {
	if s := &e.slots[input]; s.Text {
		to.TextRow(i)[s.at] = from.Text(j, s.at)
	} else {
		copy(to.Row(i)[s.at:], from.Row(j)[s.at:][:max(len(s.Vocabulary), 1)])
	}
}
