package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/fraudd/fraudd/core/name"
)

// The fields of a log.
const (
	fieldID            = "id"
	fieldTime          = "time"
	fieldAccount       = "account"
	fieldAmount        = "amount"
	fieldCurrency      = "currency"
	fieldMerchant      = "merchant"
	fieldCategory      = "category"
	fieldCountry       = "country"
	fieldHomeCountry   = "home_country"
	fieldLat           = "lat"
	fieldLon           = "lon"
	fieldCardPresent   = "card_present"
	fieldDevice        = "device"
	fieldAccountOpened = "account_opened"
	fieldLabel         = "label"
	fieldLabelTime     = "label_time"
	fieldDecision      = "decision"

	attributePrefix = "attributes."
	featurePrefix   = "features."
)

var (
	logFields = []string{
		fieldID, fieldTime, fieldAccount, fieldAmount, fieldCurrency, fieldMerchant, fieldCategory, fieldCountry, fieldHomeCountry,
		fieldLat, fieldLon, fieldCardPresent, fieldDevice, fieldAccountOpened, fieldLabel, fieldLabelTime, fieldDecision,
	}
	requiredFields = []string{fieldTime, fieldAccount, fieldAmount}
	timeFields     = []string{fieldTime, fieldAccountOpened, fieldLabelTime}
)

// Mapping gives the column that holds each field of a log. A time in two columns
// is given as DATE+CLOCK, and an amount may be -COLUMN or COLUMN/100.
type Mapping map[string]string

// String spells m as the argument of --map.
func (m Mapping) String() string {
	rank := func(field string) uint { return uint(slices.Index(logFields, field)) } // extra fields last
	pairs := slices.SortedFunc(maps.Keys(m), func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
	for i, field := range pairs {
		pairs[i] = field + "=" + m[field]
	}
	return strings.Join(pairs, ",")
}

// Quoted spells m for a shell, without the columns that are found by their names.
func (m Mapping) Quoted() string {
	needed := maps.Clone(m)
	maps.DeleteFunc(needed, func(field, column string) bool { return fieldNamed(column) == field && !strings.HasPrefix(column, "-") })
	if len(needed) == 0 {
		return ""
	}
	return shellescape.Quote(needed.String())
}

// Mapping returns the mapping of a log, or nil for a table. It is an error if the
// file looks like a log but some of time, account and amount are not found.
func (f *File) Mapping() (Mapping, error) {
	bound, err := f.bind()
	if err != nil {
		return nil, err
	}
	if len(bound.lacking()) == 0 {
		if err := f.bindLabel(bound); err != nil {
			return nil, err
		}
		return f.mapping(bound), nil
	}
	if guess := f.guessBinding(bound); len(f.opts.Map) > 0 || guess.has(fieldTime) && guess.has(fieldAccount) {
		return nil, fmt.Errorf("%w, or for a table of ready features, --table", f.unmapped(bound))
	}
	return nil, nil
}

// binding gives the column of each field, or the two columns of a time.
type binding map[string][]int

func (b binding) has(field string) bool { return b[field] != nil }

func (b binding) lacking() []string {
	return slices.DeleteFunc(slices.Clone(requiredFields), b.has)
}

func (b binding) columns() []int { return slices.Concat(slices.Collect(maps.Values(b))...) }

func (f *File) mapping(b binding) Mapping {
	m := Mapping{}
	for field, columns := range b {
		if m[field] = f.columns[columns[0]]; len(columns) == 2 {
			m[field] += "+" + f.columns[columns[1]]
		}
	}
	if s := f.amountScale(); b.has(fieldAmount) {
		m[fieldAmount] = s.minus + m[fieldAmount] + s.per
	}
	return m
}

// fieldNamed returns the field that a name stands for, or "".
func fieldNamed(given string) string {
	given = strings.TrimSpace(given)
	for _, prefix := range []string{attributePrefix, featurePrefix} {
		if len(given) > len(prefix) && strings.EqualFold(given[:len(prefix)], prefix) {
			return prefix + given[len(prefix):]
		}
	}
	squashed := squash(given)
	if i := slices.IndexFunc(logFields, func(field string) bool { return strings.ReplaceAll(field, "_", "") == squashed }); i >= 0 {
		return logFields[i]
	}
	return ""
}

// CheckField returns an error unless field can be a key of [Options.Map].
func CheckField(field string) error {
	if fieldNamed(field) != "" {
		return nil
	}
	return fmt.Errorf("a log has no field %q%s", field, cmp.Or(name.DidYouMean(field, logFields),
		"; its fields are "+strings.Join(logFields, ", ")+", attributes.NAME and features.NAME"))
}

// bind finds fields by Options.Map, and then by name among the other columns.
func (f *File) bind() (binding, error) {
	bound := binding{}
	for _, given := range slices.Sorted(maps.Keys(f.opts.Map)) {
		if err := CheckField(given); err != nil {
			if field := f.opts.Map[given]; fieldNamed(field) != "" && slices.Contains(f.columns, given) {
				return nil, f.errorf("--map: the field comes first, and then its column; write %s", Mapping{field: given}.Quoted())
			}
			return nil, f.errorf("--map: %v", err)
		}
		field := fieldNamed(given)
		if field == fieldLabel {
			continue
		}
		if err := f.bindMapped(bound, field, f.opts.Map[given]); err != nil {
			return nil, err
		}
	}
	mapped, taken := maps.Clone(bound), bound.columns()
	for i, column := range f.columns {
		field := fieldNamed(column)
		if field == "" || field == fieldLabel || mapped.has(field) || slices.Contains(taken, i) || f.ignored(i) {
			continue
		}
		// Of two columns that fit, the one spelt exactly wins.
		if !bound.has(field) || column == field {
			bound[field] = []int{i}
		}
	}
	return bound, nil
}

func (f *File) bindMapped(bound binding, field, column string) error {
	i, err := f.find(column)
	if err != nil || i == absent && field == fieldLabelTime && !f.hasLabels() {
		return err
	}
	parts := []string{column}
	if i == absent && slices.Contains(timeFields, field) {
		parts = strings.SplitN(column, "+", 2)
	} else if i == absent && field == fieldAmount {
		parts[0] = f.amountScale().column
	}
	for _, part := range parts {
		if i, err = f.require(part, "--map "+field); err != nil {
			return err
		}
		bound[field] = append(bound[field], i)
	}
	return nil
}

func (f *File) hasLabels() bool {
	bound := binding{}
	return f.bindLabel(bound) == nil && bound.has(fieldLabel)
}

// bindLabel adds the labels if there are any. Rows to be scored may well lack the
// column that training had.
func (f *File) bindLabel(bound binding) error {
	given := f.givenLabel()
	column, err := f.find(cmp.Or(given, fieldLabel))
	if err == nil && given == "" && (column == absent || f.ignored(column)) {
		column, err = f.everydayLabel()
	}
	if column != absent {
		bound[fieldLabel] = []int{column}
	}
	return err
}
