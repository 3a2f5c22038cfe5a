package dataset

import (
	"bytes"
	"errors"
	"io"
	"time"
)

var errEmpty = errors.New("is empty")

// openText tells JSON lines from CSV. It samples a whole block if it can, but
// makes do with less when a pipe is slow and has shown a row.
func openText(r *lineReader) (source, error) {
	wait := patience{deadline: time.After(samplePatience)}
	for {
		r.rest = r.more(r.rest, &wait)
		r.eol = lineEnd(r.rest)
		full := r.err != nil || len(r.rest) > sampleLines*maxLine ||
			len(r.rest) >= blockSize && bytes.Count(r.rest, []byte{r.eol}) >= sampleLines
		if !full && !wait.over {
			continue
		}
		s, start, err := sniffText(r)
		if full || err == nil && s.head().sample.rows() > 0 {
			r.skip(start)
			return s, err
		}
	}
}

// sniffText also returns the offset of the first row.
func sniffText(r *lineReader) (source, int, error) {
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
		return nil, 0, errors.New("holds a JSON array; write JSON lines, with one object on each line, as jq -c '.[]' does")
	case jsonLine.Match(start[:min(len(start), 1<<10)]):
		s, err := openJSON(r, sample)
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
