package dataset

import (
	"bytes"
	"math"
	"strings"
	"time"
)

// date is what an everyday spelling of a time can mean.
type date struct {
	// dayFirst and monthFirst are the same unless the spelling is like 01/02/2024,
	// and one is zero if the spelling is like 31/01/2024.
	dayFirst, monthFirst time.Time
}

// parseDate reads a date, perhaps with a clock time and an offset. Without an
// offset it is in zone.
func parseDate(text []byte, zone *time.Location) (date, bool) {
	c := cursor{text: text}
	c.weekday()
	a, b, y := c.datePart(), c.datePart(), c.datePart()
	punctuation := text[:c.at]
	clock, ok := c.clock(zone)
	if !ok || a.digits < 0 || b.digits < 0 || y.digits <= 0 {
		return date{}, false
	}
	var d date
	year := y.value
	if y.digits == 2 {
		year = 1969 + (year+31)%100 // as POSIX has it
	}
	switch {
	case a.digits == 4 && y.digits <= 2:
		d.dayFirst = clock.on(a.value, b.value, y.value)
	case y.digits != 2 && y.digits != 4, a.digits+b.digits == 0:
		return date{}, false
	case a.digits == 0:
		d.dayFirst = clock.on(year, a.value, b.value)
	case b.digits == 0:
		d.dayFirst = clock.on(year, b.value, a.value)
	case y.digits == 2 && !bytes.ContainsAny(punctuation, "/."): // 24-03-05 may start with the year
		return date{}, false
	default:
		d = date{clock.on(year, b.value, a.value), clock.on(year, a.value, b.value)}
		return d, !d.dayFirst.IsZero() || !d.monthFirst.IsZero()
	}
	d.monthFirst = d.dayFirst
	return d, !d.dayFirst.IsZero()
}

type cursor struct {
	text []byte
	at   int
}

func (c *cursor) done() bool { return c.at == len(c.text) }

// take moves past one of the given bytes, if one is next.
func (c *cursor) take(oneOf string) bool {
	for i := 0; i < len(oneOf) && !c.done(); i++ {
		if c.text[c.at] == oneOf[i] {
			c.at++
			return true
		}
	}
	return false
}

func (c *cursor) skip(anyOf string) {
	for more := true; more; {
		more = c.take(anyOf)
	}
}

// number reads at most limit digits.
func (c *cursor) number(limit int) (value, digits int) {
	for ; digits < limit && !c.done() && c.text[c.at]-'0' <= 9; digits++ {
		value = value*10 + int(c.text[c.at]-'0')
		c.at++
	}
	return value, digits
}

// word moves past the first of the given lower-case words, or of their first three
// or more letters, that is next. It returns that word's index, or -1.
func (c *cursor) word(words ...string) int {
	end := c.at
	for end < len(c.text) && toLower(c.text[end])-'a' < 26 {
		end++
	}
	if n := end - c.at; n > 0 {
		for i, w := range words {
			if n <= len(w) && n >= min(3, len(w)) && strings.EqualFold(w[:n], string(c.text[c.at:end])) {
				c.at = end
				return i
			}
		}
	}
	return -1
}

func (c *cursor) weekday() {
	if c.word("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday") >= 0 {
		c.skip("., ")
	}
}

// datePart is a number, or a month's name with 0 digits. Anything else has -1.
type datePart struct{ value, digits int }

func (c *cursor) datePart() datePart {
	if c.at > 0 {
		before := c.at
		if c.skip("-/., "); c.at == before && c.text[c.at-1]-'0' <= 9 && !c.done() && c.text[c.at]-'0' <= 9 {
			return datePart{digits: -1}
		}
	}
	if value, digits := c.number(4); digits > 0 {
		c.word("st", "nd", "rd", "th")
		return datePart{value, digits}
	}
	month := c.word("january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december")
	return datePart{month + 1, min(month, 0)}
}

// clock is a time of day, either in a zone or at an offset from UTC.
type clock struct {
	hour, minute, second, nanos int
	zone                        *time.Location
	offset                      time.Duration
}

// clock reads all that follows a date.
func (c *cursor) clock(zone *time.Location) (t clock, ok bool) {
	t.zone = zone
	if c.done() {
		return t, true
	}
	if !c.take("T ,_") {
		return t, false
	}
	c.skip(" ")
	var hourDigits, minuteDigits int
	t.hour, hourDigits = c.number(2)
	if !c.take(":") {
		return t, false
	}
	t.minute, minuteDigits = c.number(2)
	if c.take(":") {
		var digits int
		if t.second, digits = c.number(2); digits != 2 {
			return t, false
		}
		if c.take(".,") {
			t.nanos, digits = c.number(9)
			t.nanos *= int(math.Pow10(9 - digits))
			c.skip("0123456789")
		}
	}
	c.skip(" ")
	if half := c.word("am", "pm"); half >= 0 {
		if t.hour > 12 {
			return t, false
		}
		t.hour = t.hour%12 + 12*half
		c.skip(" ")
	}
	return t, c.offset(&t) && hourDigits > 0 && minuteDigits == 2 && t.hour < 24 && t.minute < 60 && t.second <= 60
}

// offset reads what follows a clock time. Names other than UTC's are refused,
// since many stand for several zones.
func (c *cursor) offset(t *clock) bool {
	if c.word("z", "utc", "gmt") >= 0 {
		t.zone = time.UTC
	}
	if !c.take("+-") {
		return c.done()
	}
	west := c.text[c.at-1] == '-'
	hours, digits := c.number(2)
	c.take(":")
	minutes, _ := c.number(2)
	t.zone, t.offset = time.UTC, time.Duration(hours*60+minutes)*time.Minute
	if west {
		t.offset = -t.offset
	}
	if c.take(" ") { // a name after the offset adds nothing
		c.skip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	}
	return c.done() && digits > 0 && hours < 24 && minutes < 60
}

// on returns the zero time if there is no such day.
func (t clock) on(year, month, day int) time.Time {
	if month < 1 || month > 12 || day < 1 || day > 28 && day > time.Date(year, time.Month(month+1), 0, 0, 0, 0, 0, time.UTC).Day() {
		return time.Time{}
	}
	return time.Date(year, time.Month(month), day, t.hour, t.minute, t.second, t.nanos, t.zone).Add(-t.offset)
}
