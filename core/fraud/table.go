package fraud

// Table is data by column, under the names that its author gave them.
type Table struct {
	// N counts the rows.
	N       int
	Columns []Column
	// Labels is nil when the labels were not read.
	Labels *Labels
}

// Column is one column of a [Table]. Text is nil for a column of numbers.
type Column struct {
	Name    string
	Numbers []float32
	Text    *Text
	// Flags are the column's words for 0 and 1, such as no and yes, where it has any.
	Flags [2]string
}

// Text is a column of strings, with each distinct one stored once.
type Text struct {
	// Values are the distinct strings. "" is a missing value.
	Values []string
	// Codes holds each row's index into Values.
	Codes []int32
}

// At returns the string in row i.
func (t *Text) At(i int) string { return t.Values[t.Codes[i]] }

// Unlabelled marks a row without a label in [Labels].
const Unlabelled = -1

// Labels are the classes of the rows of a [Table] or [Log].
type Labels struct {
	// Column is where they were read from.
	Column  string
	Classes Classes
	// Of holds each row's index into Classes, or [Unlabelled].
	Of []int32
	// Fraud is how the column first spells a fraud, or "" if that is not known.
	Fraud string
}

// Field is a named value that a caller supplies, as a number or as text.
type Field struct {
	Name string
	Text bool
}
