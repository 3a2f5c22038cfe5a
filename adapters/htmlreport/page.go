// Package htmlreport draws results as one HTML file that loads nothing and runs no script.
//
// A page is its findings and then chapters of detail. Both are sections, each of which fills in some of a few kinds of
// content. All text, that of the charts too, reaches the file through the template,
// which escapes it.
package htmlreport

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // for the template and its style sheet
	"encoding/base64"
	"fmt"
	"html/template"
	"slices"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	styles string
)

type page struct {
	Title, Data string
	Facts       []string
	Findings    []section
	Chapters    []chapter
}

// chapter is all that is said of one scorer or augmenter.
type chapter struct {
	Kind, Name string
	Facts      []string
	Sections   []section
}

// section shows its parts in the order of its fields. The zero section is left out.
type section struct {
	// ID is only for a finding, which the table of contents links to.
	ID, Title string
	Headline  string
	Text      []string
	Tiles     []tile
	Warnings  []string
	Points    []pair
	Rules     []ruleCard
	Tables    []table
	Charts    []chart
	// Further tables are those that a chart above them sums up.
	Further []table
	Sheets  []sheet
	// Panels are small charts of one kind, which share the one Legend and Reading.
	Legend  []series
	Panels  []chart
	Reading string
}

// tile is a headline figure.
type tile struct{ Name, Value, Note string }

type pair struct{ Name, Value string }

// sheet is a box of facts.
type sheet struct {
	Title string
	// Wide gives the sheet a row of its own.
	Wide     bool
	Pairs    []pair
	Settings []pair
}

// add leaves out a fact with no value.
func (s *sheet) add(name, value string) {
	if value != "" {
		s.Pairs = append(s.Pairs, pair{name, value})
	}
}

type table struct {
	Title   string
	Header  []string
	Rows    []row
	Reading string
}

type row struct {
	// Tag is small print beside the name.
	Name, Tag string
	Style     rowStyle
	Cells     []string
	// Strip and Note each take a further column, if they are set.
	Strip *chart
	Note  string
}

// rowStyle is a class of page.css.
type rowStyle string

const (
	marked rowStyle = "marked"
	// indented is for a row that is part of the one above.
	indented rowStyle = "indented"
)

// IsSlim reports whether the table has so few columns that the page's width would pull them apart.
func (t table) IsSlim() bool {
	return len(t.Header) <= 4 && !slices.ContainsFunc(t.Rows, func(r row) bool { return r.Strip != nil })
}

func (t *table) last() *row { return &t.Rows[len(t.Rows)-1] }

func (t *table) add(name string, cells ...string) {
	t.Rows = append(t.Rows, row{Name: name, Cells: cells})
}

func (p page) render() ([]byte, error) {
	isEmpty := func(s section) bool { return s.Title == "" }
	p.Findings = slices.DeleteFunc(p.Findings, isEmpty)
	for i := range p.Chapters {
		c := &p.Chapters[i]
		c.Sections = slices.DeleteFunc(c.Sections, isEmpty)
	}
	t, err := template.New("page").Parse(layout)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256([]byte(styles))
	var out bytes.Buffer
	err = t.Execute(&out, struct {
		page
		Styles     template.CSS
		StylesHash string
	}{p, template.CSS(styles), base64.StdEncoding.EncodeToString(sum[:])})
	return out.Bytes(), err
}

// limit returns at most n of the items. If it drops any, the section says so.
func limit[T any](s *section, items []T, n int, what string) []T {
	if len(items) <= n {
		return items
	}
	s.Text = append(s.Text, fmt.Sprintf("Only %d of the %s %s are drawn.", n, count(len(items)), what))
	return items[:n]
}
