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
	// A pipe is given so long to fill the sample, and then each block.
	samplePatience = 250 * time.Millisecond
	blockPatience  = 10 * time.Millisecond
)

// lineReader cuts text into blocks of whole records.
type lineReader struct {
	buffer *bufio.Reader
	text   io.Reader
	// pipe is set if a read may wait. It is then made by another goroutine, which
	// fills piece and reports on pending.
	pipe    bool
	piece   []byte
	pending chan error

	// rest has been read but not handed out. It starts at line.
	rest []byte
	line int
	eol  byte
	err  error
}

func newLineReader(r *bufio.Reader, pipe bool) *lineReader {
	return &lineReader{buffer: r, text: transform.NewReader(r, unicode.BOMOverride(transform.Nop)), pipe: pipe, line: 1, eol: '\n'}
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

// patience is a wait for a pipe.
type patience struct {
	deadline <-chan time.Time
	over     bool
}

// more appends the text that comes next, unless patience runs out first.
func (r *lineReader) more(text []byte, wait *patience) []byte {
	if !r.pipe {
		text, r.err = r.fill(text)
		return text
	}
	if r.pending == nil {
		r.pending = make(chan error, 1)
		go func() {
			var err error
			r.piece, err = r.fill(r.piece[:0])
			r.pending <- err
		}()
	}
	select {
	case r.err = <-r.pending:
		r.pending = nil
		return append(text, r.piece...)
	case <-wait.deadline:
		wait.over = true
		return text
	}
}

// next fills b.text. whole returns the length of the whole records that start a text.
func (r *lineReader) next(b *block, whole func([]byte) int) error {
	wait := patience{deadline: time.After(blockPatience)}
	text, end := b.text[:0], 0
	text = append(text, r.rest...)
	for end == 0 {
		if r.err != nil || wait.over || len(text) >= blockSize {
			if end = whole(text); end > 0 {
				break
			}
		}
		switch {
		case len(text) > maxLine:
			return tooLong(r.line)
		case r.err == nil:
			text = r.more(text, &wait)
		case !errors.Is(r.err, io.EOF):
			return errorAt(r.line, "%v", r.err)
		case len(text) == 0:
			return io.EOF
		default:
			end = len(text)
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
