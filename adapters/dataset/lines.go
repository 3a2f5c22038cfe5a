package dataset

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	blockSize = 1 << 20
	maxLine   = 4 << 20
	// sampleLines is how many lines a sample has at least, however long they are.
	sampleLines = 4
	// patience is how long a pipe is given to fill the sample.
	patience = 250 * time.Millisecond
)

var errEmpty = errors.New("is empty")

// lineReader cuts text into blocks of whole records.
type lineReader struct {
	buffer *bufio.Reader
	text   io.Reader
	// pipe is set if a read may wait, so that what has arrived should go first.
	pipe bool
	// pending delivers a read that outlasted the sampling.
	pending chan piece

	// rest has been read but not handed out. It starts at line.
	rest []byte
	line int
	eol  byte
	err  error
}

type piece struct {
	text []byte
	err  error
}

func newLineReader(r *bufio.Reader, pipe bool) *lineReader {
	return &lineReader{buffer: r, text: transform.NewReader(r, unicode.BOMOverride(transform.Nop)), pipe: pipe, line: 1, eol: '\n'}
}

// openText tells JSON lines from CSV. It samples a whole block if it can, but
// makes do with less when a pipe is slow and has shown a row.
func openText(r *lineReader, opts Options) (source, error) {
	var deadline <-chan time.Time
	if r.pipe {
		deadline = time.After(patience)
	}
	for late := false; ; {
		if r.pending == nil {
			r.pending = make(chan piece, 1)
			go func() {
				text, err := r.fill(nil)
				r.pending <- piece{text, err}
			}()
		}
		select {
		case p := <-r.pending:
			r.rest, r.err, r.pending = append(r.rest, p.text...), p.err, nil
		case <-deadline:
			late = true
		}
		r.eol = lineEnd(r.rest)
		full := r.err != nil || len(r.rest) > sampleLines*maxLine ||
			len(r.rest) >= blockSize && bytes.Count(r.rest, []byte{r.eol}) >= sampleLines
		if !full && !late {
			continue
		}
		s, start, err := sniffText(r, opts)
		if full || err == nil && s.head().sample.rows() > 0 {
			r.skip(start)
			return s, err
		}
	}
}

// sniffText also returns the offset of the first row.
func sniffText(r *lineReader, opts Options) (source, int, error) {
	if r.err != nil && !errors.Is(r.err, io.EOF) {
		return nil, 0, errorAt(1+bytes.Count(r.rest, []byte{r.eol}), "%v", r.err)
	}
	sample := r.rest
	if r.err == nil {
		sample = sample[:bytes.LastIndexByte(sample, r.eol)+1]
	}
	start := bytes.TrimSpace(sample)
	first, _, _ := bytes.Cut(bytes.TrimSpace(r.rest), []byte{r.eol})
	switch {
	case bytes.IndexByte(first, 0) >= 0:
		return nil, 0, errors.New("is not CSV, JSON lines or Parquet; unpack an archive, or save a spreadsheet as CSV in UTF-8")
	case len(first) > maxLine:
		return nil, 0, tooLong(1)
	case len(start) == 0:
		return nil, 0, errEmpty
	case jsonArray.Match(start):
		return nil, 0, errors.New("holds a JSON array; write JSON lines, with one object on each line")
	case jsonLine.Match(start[:min(len(start), 1<<10)]):
		s, err := openJSON(r, sample, opts.Ignore)
		return s, 0, err
	}
	return openCSV(r, sample)
}

// lineEnd returns '\r' for text whose first line ends in nothing else.
func lineEnd(text []byte) byte {
	i := bytes.IndexAny(text, "\r\n")
	if i >= 0 && text[i] == '\r' {
		if after := bytes.TrimLeft(text[i:], "\r"); len(after) > 0 && after[0] != '\n' {
			return '\r'
		}
	}
	return '\n'
}

func tooLong(line int) error {
	return errorAt(line, "the row is longer than the limit of %d MiB; is a quote left open, or a line end missing?", maxLine>>20)
}

func (r *lineReader) skip(n int) {
	r.line += bytes.Count(r.rest[:n], []byte{r.eol})
	r.rest = r.rest[n:]
}

// fill appends text up to the next multiple of blockSize, or what a pipe has ready.
func (r *lineReader) fill(text []byte) ([]byte, error) {
	goal := (len(text)/blockSize + 1) * blockSize
	text = slices.Grow(text, goal-len(text))
	for len(text) < goal {
		n, err := r.text.Read(text[len(text):goal])
		text = text[:len(text)+n]
		if err != nil || r.pipe && r.buffer.Buffered() == 0 && len(text) < goal {
			return text, err
		}
	}
	return text, nil
}

// next fills b.text. whole returns the length of the whole records that start a text.
func (r *lineReader) next(b *block, whole func([]byte) int) error {
	text := append(b.text[:0], r.rest...)
	end := whole(text)
	for ; end == 0; end = whole(text) {
		if len(text) > maxLine {
			return tooLong(r.line)
		}
		if errors.Is(r.err, io.EOF) {
			if end = len(text); end == 0 {
				return io.EOF
			}
			break
		}
		switch {
		case r.err != nil:
			return errorAt(r.line, "%v", r.err)
		case r.pending != nil:
			p := <-r.pending
			text, r.err, r.pending = append(text, p.text...), p.err, nil
		default:
			text, r.err = r.fill(text)
		}
	}
	b.text, b.firstLine = text[:end], r.line
	r.line += bytes.Count(b.text, []byte{r.eol})
	r.rest = append(r.rest[:0], text[end:]...)
	return nil
}

// indexFrom returns the index of the first c at or after from, or else len(text).
func indexFrom(text []byte, from int, c byte) int {
	if i := bytes.IndexByte(text[from:], c); i >= 0 {
		return from + i
	}
	return len(text)
}
