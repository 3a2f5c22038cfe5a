// Package htmlreport draws results as one HTML file that loads nothing and runs no script.
//
// A page is chapters of sections, each of which fills in some of a few kinds of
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
	"strconv"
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
	Title  string
	Text   []string
	Tiles  []tile
	Rules  []ruleCard
	Tables []table
	Charts []chart
	// Panels are small charts of one kind, which share the one Legend and Reading.
	Legend  []series
	Panels  []chart
	Reading string
}

// tile is a headline figure.
type tile struct{ Name, Value, Note string }

type table struct {
	Header  []string
	Rows    []row
	Reading string
}

type row struct {
	Name  string
	Cells []string
	// Strip and Note each take a further column, if they are set.
	Strip *chart
	Note  string
}

func (t *table) add(name string, cells ...string) {
	t.Rows = append(t.Rows, row{Name: name, Cells: cells})
}

func (p page) render() ([]byte, error) {
	for i := range p.Chapters {
		c := &p.Chapters[i]
		c.Sections = slices.DeleteFunc(c.Sections, func(s section) bool { return s.Title == "" })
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

func figure[F float32 | float64](x F) string { return fmt.Sprintf("%.4f", x) }

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

// count groups the digits of n in threes.
func count(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", count(n/1000), n%1000)
}
