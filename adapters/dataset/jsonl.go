package dataset

import (
	"bytes"
	"errors"
	"regexp"

	"github.com/valyala/fastjson"
)

const (
	// maxCells bounds a block whose short lines each name a few of very many keys. Past the
	// first few such blocks, a file may have maxCellsPerByte.
	maxCells        = 1 << 20
	maxCellsPerByte = 100
	// maxOuterName bounds the name of an object or struct, which each column in it repeats.
	maxOuterName = 256
)

var (
	jsonLine  = regexp.MustCompile(`^(.*[\r\n]+)?\{\s*["}]`)
	jsonArray = regexp.MustCompile(`^\[\s*[{\[\]]`)
)

// jsonSource reads one object from each line. Its columns are the keys in the
// sample, and those of an inner object are called outer.inner.
type jsonSource struct {
	lines   *lineReader
	start   head
	index   map[string]int
	parsers fastjson.ParserPool
	// bytesRead counts those of the blocks so far.
	bytesRead int
}

func openJSON(lines *lineReader, sample []byte) (source, error) {
	j := &jsonSource{lines: lines, start: head{decimal: '.'}, index: map[string]int{}}
	var path []byte
	err := j.objects(sample, 1, func(object *fastjson.Object, _ int) error {
		path = leaves(object, path[:0], func(key []byte, _ *fastjson.Value) {
			if _, known := j.index[string(key)]; !known {
				j.index[string(key)] = len(j.start.names)
				j.start.names = append(j.start.names, string(key))
			}
		})
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(j.start.names) == 0 {
		return nil, errors.New("its objects have no keys")
	}
	if end := j.whole(sample); end > 0 {
		sample = sample[:end]
	}
	j.start.sample = &block{text: bytes.Clone(sample), firstLine: 1}
	return j, j.split(j.start.sample, selection{})
}

func (j *jsonSource) head() head { return j.start }

func (j *jsonSource) read(b *block, _ selection) error {
	if err := j.lines.next(b, j.whole); err != nil {
		return err
	}
	j.bytesRead += len(b.text)
	if keys := len(j.start.names); b.firstLine*keys > 4*maxCells+maxCellsPerByte*j.bytesRead {
		return errorAt(b.firstLine, "the first lines have %d different keys, and nearly all are absent from each line; write ids as values, not as keys", keys)
	}
	return nil
}

func (j *jsonSource) whole(text []byte) int {
	end := 0
	for range 1 + maxCells/len(j.start.names) {
		i := bytes.IndexByte(text[end:], j.lines.eol)
		if i < 0 {
			break
		}
		end += i + 1
	}
	return end
}

// split appends the text of each value to b.text, after the lines themselves.
func (j *jsonSource) split(b *block, want selection) error {
	b.reset(len(j.start.names))
	var path []byte
	return j.objects(b.text, b.firstLine, func(object *fastjson.Object, line int) (err error) {
		b.cells = append(b.cells, make([]span, b.width)...)
		row := b.cells[len(b.cells)-b.width:]
		column := -1
		path = leaves(object, path[:0], func(key []byte, value *fastjson.Value) {
			var known bool
			if column, known = j.column(key, column+1); !known {
				if want.matters != nil && value.Type() != fastjson.TypeNull && want.matters(string(key)) {
					err = errorAt(line, "the key %s is not in the first lines; add it to the first line (null will do)", show(string(key)))
				}
				return
			}
			if row[column] != (span{}) {
				err = errorAt(line, "the key %s occurs twice", show(string(key)))
			}
			from := len(b.text)
			b.text = appendJSON(b.text, value)
			row[column] = spanOf(from, len(b.text))
		})
		if err == nil {
			b.lines = append(b.lines, line)
		}
		return err
	})
}

// column finds a key, at once if the line has its keys in the usual order.
func (j *jsonSource) column(key []byte, guess int) (int, bool) {
	if guess < len(j.start.names) && j.start.names[guess] == string(key) {
		return guess, true
	}
	column, known := j.index[string(key)]
	return column, known
}

func (j *jsonSource) objects(text []byte, line int, visit func(object *fastjson.Object, line int) error) error {
	parser := j.parsers.Get()
	defer j.parsers.Put(parser)
	for from := 0; from < len(text); line++ {
		to := indexFrom(text, from, j.lines.eol)
		source := bytes.TrimSpace(text[from:to])
		from = to + 1
		if len(source) == 0 {
			continue
		}
		if len(source) > maxLine {
			return tooLong(line)
		}
		// The parser's own message quotes the line, card numbers and all.
		value, err := parser.ParseBytes(source)
		if err != nil || value.Type() != fastjson.TypeObject {
			return errorAt(line, "%s is not valid JSON for one whole object; JSON lines have one on each line, and nothing else", show(string(source)))
		}
		if err := visit(value.GetObject(), line); err != nil {
			return err
		}
	}
	return nil
}

// leaves visits every value under its dotted path, and goes into each object whose own is
// short enough. It returns prefix, which may have grown in capacity.
func leaves(object *fastjson.Object, prefix []byte, visit func(path []byte, value *fastjson.Value)) []byte {
	n := len(prefix)
	object.Visit(func(key []byte, value *fastjson.Value) {
		prefix = append(prefix[:n], key...)
		if value.Type() == fastjson.TypeObject && len(prefix) <= maxOuterName {
			prefix = leaves(value.GetObject(), append(prefix, '.'), visit)
		} else {
			visit(prefix, value)
		}
	})
	return prefix[:n]
}

// appendJSON keeps every digit of a number.
func appendJSON(text []byte, value *fastjson.Value) []byte {
	switch value.Type() {
	case fastjson.TypeNull:
		return text
	case fastjson.TypeString:
		return append(text, value.GetStringBytes()...)
	}
	return value.MarshalTo(text)
}
