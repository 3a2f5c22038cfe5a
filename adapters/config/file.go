package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fraudd/fraudd/core/name"
)

// FileName is that of the config in a model's folder.
const FileName = "fraudd.hcl"

// maxFileSize is far above real use, and refuses a data file given by mistake.
const maxFileSize = 1 << 20

// readText has errors that do not repeat the file's name.
func readText(file string, limit int) (source []byte, err error) {
	defer func() {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
	}()
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	source, err = io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	if len(source) > limit {
		return nil, fmt.Errorf("it is larger than %d MiB", limit>>20)
	}
	// HCL would take all that follows a comment and a lone CR for part of that comment.
	return []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(source))), err
}

// readFile returns the file's layer, and whether the whole file could be parsed.
// What follows a syntax error is not checked, since its meaning would be a guess.
func (l *loader) readFile(file string) (_ layer, parsed bool) {
	into := newLayer()
	if file == "" {
		return into, true
	}
	source, err := readText(file, maxFileSize)
	if err == nil && bytes.IndexByte(source, 0) >= 0 {
		err = errors.New("it is not text")
	}
	if err != nil {
		l.problems.add(Place{Source: file}, "cannot read the configuration: %v; %s", err, suggestFile(file))
		return into, false
	}
	if problem := checkBounds(source, file); problem != nil {
		l.problems = append(l.problems, *problem)
		return into, false
	}
	syntax, diags := hclsyntax.ParseConfig(source, file, hcl.InitialPos)
	broken, parsed := l.reportSyntax(diags)
	for _, e := range entriesOf(syntax.Body.(*hclsyntax.Body)) {
		if parsed || e.value.Range().End.Line < broken {
			l.readBlock(into, source, e)
		}
	}
	return into, parsed
}

// suggestFile helps someone who has named a model's folder, or another file in it.
func suggestFile(given string) string {
	for _, dir := range []string{given, filepath.Dir(given)} {
		if near := filepath.Join(dir, FileName); near != filepath.Clean(given) {
			if _, err := os.Stat(near); err == nil {
				return "did you mean " + near + "?"
			}
		}
	}
	return "name an HCL file, such as the " + FileName + " that train writes"
}

// reportSyntax reports the parser's complaints, and returns the line of the first
// that it could not read past. Later ones are mostly that one's echoes.
func (l *loader) reportSyntax(diags hcl.Diagnostics) (line int, parsed bool) {
	slices.SortStableFunc(diags, func(a, b *hcl.Diagnostic) int { return a.Subject.Start.Line - b.Subject.Start.Line })
	for _, d := range diags {
		detail := strings.Join(strings.Fields(d.Detail), " ")
		l.problems.add(placeOf(*d.Subject), "%s: %s", strings.ToLower(d.Summary), detail)
		if d.Summary != "Attribute redefined" {
			return d.Subject.Start.Line, false
		}
	}
	return 0, true
}

func (l *loader) readBlock(into layer, source []byte, e entry) {
	at := placeOf(e.at)
	block, isBlock := e.value.(*hclsyntax.Block)
	t, known := findBlock(l.schema, e.name)
	switch {
	case !isBlock:
		l.problems.add(at, "%q is outside any block%s", e.name, l.homeOf(e.name))
		return
	case !known:
		l.problems.add(at, "unknown block %q%s", e.name, suggest(e.name, blockNames(l.schema)))
		return
	}
	r := literals{source: source, places: into.places, problems: &l.problems, subject: t.name}
	label := strings.Join(block.Labels, " ")
	if t.labelled && len(block.Labels) > 0 {
		r.subject = fmt.Sprintf("%s %.80q", t.name, label)
	}
	if err := checkHeader(t, block.Labels, into.places); err != nil {
		r.complain(e.at, "%v", err)
		// The body is still checked, but leaves no trace.
		into, label = newLayer(), ""
		r.places = into.places
		t, _ = findBlock(new(Config).schema(l.draft.Dir), t.name)
	}
	key, before := t.key(label), len(l.problems)
	into.places[key] = at
	l.readBody(into, r, key, t.open(label), block.Body)
	into.flawed[key] = len(l.problems) > before
}

// checkHeader checks a block's labels against its type and the blocks before it.
func checkHeader(t blockType, labels []string, earlier places) error {
	if !t.labelled {
		if len(labels) > 0 {
			return fmt.Errorf("the block takes no name; write %s { ... }", t.name)
		}
		if first, ok := earlier[t.name]; ok {
			return fmt.Errorf("there is already such a block on line %d; merge the two", first.Line)
		}
		return nil
	}
	if len(labels) != 1 {
		return fmt.Errorf(`the block takes one name; write %s "NAME" { ... }`, t.name)
	}
	for _, label := range t.labels() {
		if name.Fold(label) == name.Fold(labels[0]) { // as some file systems compare them
			return fmt.Errorf("the name is already taken on line %d; rename or remove one of them", earlier[t.key(label)].Line)
		}
	}
	return t.checkName(labels[0])
}

func (l *loader) readBody(into layer, r literals, blockKey string, attributes []attribute, body *hclsyntax.Body) {
	for _, e := range r.distinct(entriesOf(body)) {
		i := slices.IndexFunc(attributes, func(a attribute) bool { return a.name == e.name })
		if i < 0 {
			r.complain(e.at, "unknown attribute %q%s", e.name, suggestAttribute(e.name, attributes))
			continue
		}
		key := join(blockKey, e.name)
		into.places[key] = placeOf(e.at)
		value, ok := r.read(key, e.value)
		into.flawed[key] = !ok || !l.accept(into, key, attributes[i], value, r.subject+": "+e.name+": ")
	}
}

func suggestAttribute(word string, attributes []attribute) string {
	var names []string
	for _, a := range attributes {
		names = append(names, a.name)
	}
	if slices.Contains(names, "config") && name.DidYouMean(word, names) == "" {
		return suggest(word, names) + ", and put the plugin's own settings inside config { ... }"
	}
	return suggest(word, names)
}

// homeOf ends the message about an attribute at the top of the file.
func (l *loader) homeOf(attribute string) string {
	if _, ok := findBlock(l.schema, attribute); ok {
		return `; drop the "=" to make it one`
	}
	for key, a := range options(l.schema) {
		if a.name == attribute {
			block, _, _ := strings.Cut(key, delimiter)
			return fmt.Sprintf("; move it into %s { ... }", block)
		}
	}
	return "; move it into " + alternatives(blockNames(l.schema))
}
