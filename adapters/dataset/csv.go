package dataset

import (
	"bytes"
	"slices"
)

// dialect is the punctuation of a CSV file.
type dialect struct{ separator, quote, eol byte }

type csvSource struct {
	dialect
	lines *lineReader
	start head
}

func (c *csvSource) head() head { return c.start }

func (c *csvSource) read(b *block, _ selection) error { return c.lines.next(b, c.whole) }

func (c *csvSource) split(b *block, _ selection) error {
	b.reset(len(c.start.names))
	s := splitter{dialect: c.dialect, text: b.text, line: b.firstLine}
	for s.more() {
		line, before := s.line, len(b.cells)
		cells, err := s.record(b.cells)
		if err != nil {
			return err
		}
		switch record := cells[before:]; {
		case blank(b.text, record):
			b.cells = cells[:before]
		case len(record) != b.width:
			return c.ragged(line, len(record))
		default:
			b.cells, b.lines = cells, append(b.lines, line)
		}
	}
	return nil
}

func (c *csvSource) ragged(line, fields int) error {
	remedy := "is the row cut off?"
	if fields > len(c.start.names) {
		remedy = "put quotes round a value that holds a " + show(string(c.separator))
	}
	return errorAt(line, "the header has %d fields but this row has %d; %s", len(c.start.names), fields, remedy)
}

func blank(text []byte, record []span) bool {
	return !slices.ContainsFunc(record, func(s span) bool { return len(bytes.TrimSpace(text[s.from:s.to])) > 0 })
}

// whole returns the length of the whole records that start text: up to the last
// line end that is not inside quotes.
func (d dialect) whole(text []byte) int {
	end := 0
	for at := 0; at < len(text); {
		open := d.opening(text, at)
		if i := bytes.LastIndexByte(text[at:open], d.eol); i >= 0 {
			end = at + i + 1
		}
		at = d.closing(text, open) + 1
	}
	return end
}

// opening returns the index of the next quote that starts a field, or len(text).
func (d dialect) opening(text []byte, at int) int {
	for ; ; at++ {
		if at = indexFrom(text, at, d.quote); at == len(text) {
			return at
		}
		before := at - 1
		for before >= 0 && text[before] == ' ' {
			before--
		}
		if before < 0 || text[before] == d.separator || text[before] == d.eol {
			return at
		}
	}
}

// closing returns the index of the quote that closes the one at open, or len(text).
func (d dialect) closing(text []byte, open int) int {
	for at := open + 1; at < len(text); at += 2 {
		at = indexFrom(text, at, d.quote)
		if at+1 >= len(text) || text[at+1] != d.quote {
			return at
		}
	}
	return len(text)
}

// splitter cuts text into records and fields. It undoes doubled quotes in place.
type splitter struct {
	dialect
	text     []byte
	at, line int
}

func (s *splitter) more() bool { return s.at < len(s.text) }

// record appends the fields of the next record to cells.
func (s *splitter) record(cells []span) ([]span, error) {
	from, end := s.at, indexFrom(s.text, s.at, s.eol)
	if end-from > maxLine {
		return nil, tooLong(s.line)
	}
	if bytes.IndexByte(s.text[from:end], s.quote) >= 0 {
		return s.quotedRecord(cells, end)
	}
	s.at, s.line = end+1, s.line+1
	return appendFields(cells, s.text, from, s.beforeCR(from, end), s.separator), nil
}

// beforeCR returns where the rest of a line ends, less the CR of a CRLF.
func (s *splitter) beforeCR(from, end int) int {
	if end > from && s.text[end-1] == '\r' {
		return end - 1
	}
	return end
}

// quotedRecord is record for a line that has a quote in it and stops at end.
func (s *splitter) quotedRecord(cells []span, end int) ([]span, error) {
	for s.at <= end {
		from := s.at
		for from < end && s.text[from] == ' ' {
			from++
		}
		if from == end || s.text[from] != s.quote {
			to := indexFrom(s.text[:end], from, s.separator)
			if s.at = to + 1; to == end {
				to = s.beforeCR(from, end)
			}
			cells = append(cells, spanOf(from, to))
			continue
		}
		opened, to := s.line, s.closing(s.text, from)
		if to == len(s.text) {
			return nil, errorAt(opened, "a quote is opened and never closed")
		}
		if to > end {
			s.line += bytes.Count(s.text[from:to], []byte{s.eol})
			end = indexFrom(s.text, to, s.eol)
		}
		next := indexFrom(s.text[:end], to, s.separator)
		if next > to+1 && len(bytes.TrimSpace(s.text[to+1:next])) > 0 {
			return nil, errorAt(opened, "a quote is not closed at the end of its field; inside quotes, write a quote twice")
		}
		cells, s.at = append(cells, s.unquote(from+1, to)), next+1
	}
	s.line++
	return cells, nil
}

func (s *splitter) unquote(from, to int) span {
	kept := indexFrom(s.text[:to], from, s.quote)
	for i := kept; i < to; i++ {
		s.text[kept] = s.text[i]
		kept++
		if s.text[i] == s.quote {
			i++
		}
	}
	return spanOf(from, kept)
}

// appendFieldsGo appends the spans between the separators of text[from:end].
func appendFieldsGo(cells []span, text []byte, from, end int, separator byte) []span {
	for from <= end {
		to := indexFrom(text[:end], from, separator)
		cells, from = append(cells, spanOf(from, to)), to+1
	}
	return cells
}
