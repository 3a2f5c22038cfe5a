package dataset

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// instant is a time in nanoseconds since 1970.
type instant int64

const never instant = math.MinInt64

func (t instant) in(zone *time.Location) time.Time {
	if t == never {
		return time.Time{}
	}
	return time.Unix(0, int64(t)).In(zone)
}

func instantOf(t time.Time) instant {
	if t.IsZero() {
		return never
	}
	return instant(t.UnixNano())
}

// These follow the value in a message.
var (
	errNotTime = errors.New(`is not a date and time that fraudd knows; give its layout with --time-format, as in "2006-01-02 15:04:05"`)
	errFarTime = errors.New("is not between the years 1700 and 2200; check --time-format")
	errNoUnit  = errors.New("is too small for seconds since 1970; give its unit with --time-format unix, unixms, hours or days, " +
		"or, if it is a spreadsheet's serial number, save it as a date")
)

// timeFormat reads the times of a log.
type timeFormat struct {
	zone *time.Location
	// unit is that of a number, or 0 if its size must tell.
	unit time.Duration
	// layout, if any, is tried before the everyday spellings.
	layout string
}

// CheckTimeFormat returns an error unless format can be [Options.TimeFormat].
func CheckTimeFormat(format string) error {
	_, err := newTimeFormat(Options{TimeFormat: format})
	return err
}

func newTimeFormat(opts Options) (timeFormat, error) {
	format := timeFormat{zone: opts.Timezone}
	units := map[string]time.Duration{"unix": time.Second, "unixms": time.Millisecond, "hours": time.Hour, "days": 24 * time.Hour}
	if format.unit = units[opts.TimeFormat]; format.unit != 0 || opts.TimeFormat == "" {
		return format, nil
	}
	format.layout = opts.TimeFormat
	if !strings.Contains(format.example(), "22") && !strings.Contains(format.layout, "002") {
		return format, fmt.Errorf(`%q is not unix, unixms, hours, days or a layout; `+
			`a layout spells 2 January 2006 at 15:04:05 as the file would, as in "02/01/2006 15:04"`, format.layout)
	}
	return format, nil
}

// example writes the 22nd day of the 11th month in the layout.
func (f timeFormat) example() string {
	return time.Date(1999, 11, 22, 0, 0, 0, 0, time.UTC).Format(f.layout)
}

// order tells which of day and month the layout puts first, if it ends with the year.
func (f timeFormat) order() (dayFirst, monthFirst bool) {
	example := f.example()
	day, month, year := strings.Index(example, "22"), strings.Index(example, "11"), strings.Index(example, "99")
	if day < 0 || month < 0 || year < day {
		return false, false
	}
	return day < month, month < day
}

// parse returns the zero date for a missing value.
func (f timeFormat) parse(cell []byte, n notation) (date, error) {
	d, err := f.parseAny(bytes.TrimSpace(cell), n)
	if t := cmp.Or(d.dayFirst, d.monthFirst); !t.IsZero() && (t.Unix() < earliest || t.Unix() > latest) {
		return d, errFarTime
	}
	return d, err
}

// The years 1700 and 2200, in seconds since 1970. An instant holds a little more.
const earliest, latest = -8_520_336_000, 7_258_118_400

func (f timeFormat) parseAny(cell []byte, n notation) (date, error) {
	if f.layout != "" {
		if t, err := time.ParseInLocation(f.layout, string(cell), f.zone); err == nil {
			return date{t, t}, nil
		}
	}
	if d, ok := parseDate(cell, f.zone); ok {
		return d, nil
	}
	switch x, k := n.parse(cell); k {
	case missing:
		return date{}, nil
	case number:
		t, err := f.fromNumber(cell, x)
		return date{t, t}, err
	}
	return date{}, errNotTime
}

func (f timeFormat) fromNumber(cell []byte, x float64) (time.Time, error) {
	unit := f.unit
	if unit == 0 {
		const compact = "20060102150405"
		if (len(cell) == len("20060102") || len(cell) == len(compact)) && (cell[0] == '1' || cell[0] == '2') {
			if t, err := time.ParseInLocation(compact[:len(cell)], string(cell), f.zone); err == nil && t.Year() >= 1900 && t.Year() < 2100 {
				return t, nil
			}
		}
		// From 1973 to 5138 a time has a different size in each unit.
		if x < 1e8 {
			return time.Time{}, errNoUnit
		}
		unit = time.Second
		for size := 1e11; x >= size && unit > time.Nanosecond; size *= 1000 {
			unit /= 1000
		}
	}
	if seconds := x * unit.Seconds(); seconds < earliest || seconds > latest {
		return time.Time{}, errFarTime
	}
	if allDigits(cell) {
		count, err := strconv.ParseInt(string(cell), 10, 64)
		return time.Unix(0, count*int64(unit)), err
	}
	// A float64 holds no more of a present-day time than its microseconds.
	whole, fraction := math.Modf(x)
	return time.Unix(0, int64(whole)*int64(unit)).Add(time.Duration(fraction * float64(unit)).Round(time.Microsecond)), nil
}

// dateOrder gathers what a file shows about dates like 01/02/2024.
type dateOrder struct {
	// Each is the first cell that can be read only that way, or either way.
	dayFirst, monthFirst, either sighting
}

func (o *dateOrder) note(d date, b *block, row, column int) {
	s := &o.either
	switch {
	case d.monthFirst.IsZero():
		s = &o.dayFirst
	case d.dayFirst.IsZero():
		s = &o.monthFirst
	}
	if !s.seen() {
		*s = b.sight(row, column)
	}
}

func (o *dateOrder) add(later dateOrder) {
	*o = dateOrder{cmp.Or(o.dayFirst, later.dayFirst), cmp.Or(o.monthFirst, later.monthFirst), cmp.Or(o.either, later.either)}
}

// settle reports whether the file puts the month first.
func (o *dateOrder) settle(f *File, format timeFormat) (bool, error) {
	dayFirst, monthFirst := format.order()
	switch {
	case dayFirst && o.monthFirst.seen():
		return false, f.cellError(o.monthFirst, "has the month first, but --time-format has the day first")
	case monthFirst && o.dayFirst.seen():
		return false, f.cellError(o.dayFirst, "has the day first, but --time-format has the month first")
	case o.dayFirst.seen() && o.monthFirst.seen():
		return false, f.cellError(o.monthFirst, fmt.Sprintf("has the month first, but %s on line %d has the day first; write all dates one way",
			show(o.dayFirst.value), o.dayFirst.line))
	case o.either.seen() && !dayFirst && !monthFirst && !o.dayFirst.seen() && !o.monthFirst.seen():
		return false, f.cellError(o.either, "is ambiguous: no date in the file shows whether the day or the month comes first; "+
			"give --time-format 02/01/2006 for the day or --time-format 01/02/2006 for the month")
	}
	return monthFirst || o.monthFirst.seen(), nil
}
