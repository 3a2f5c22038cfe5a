package htmlreport

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
)

// side is the width and height of the square that paths are drawn in, as in page.html.
// The browser stretches that to any shape, and leaves strokes and text at their size.
const side = 1000

type chart struct {
	Title string
	// Reading says how to read the chart.
	Reading string
	// Wide gives the chart a row of its own.
	Wide   bool
	X, Y   axis
	Series []series
}

// series is one path. Shape and Ink are classes of page.css.
type series struct {
	// Name is "" for a series that the legend leaves out.
	Name  string
	Shape shape
	Ink   ink
	Path  string
}

// shape is how a path is painted.
type shape string

const (
	stroked shape = "line"
	filled  shape = "area"
	// These are for a few points, which may lie on each other.
	halo   shape = "halo"
	marker shape = "marker"
	square shape = "square"
	// These are for clouds of points.
	discs  shape = "discs"
	specks shape = "specks"
)

// Swatch is the path that stands for the series in a legend.
func (s series) Swatch() string {
	switch s.Shape {
	case stroked:
		return "M1 6h24"
	case filled:
		return "M3 1h20v10H3z"
	}
	return "M16 6h0"
}

// ink is a colour, with a pattern of dashes for those who cannot tell it from the others.
type ink string

const (
	blue   ink = "blue"
	red    ink = "red"
	amber  ink = "amber"
	green  ink = "green"
	purple ink = "purple"
	sky    ink = "sky"
	grey   ink = "grey"
	black  ink = "black"
)

// inks are for series that have no colour of their own.
var inks = []ink{blue, red, green, purple, amber, sky}

// Legend returns the series that have names.
func (c chart) Legend() []series {
	return slices.DeleteFunc(slices.Clone(c.Series), func(s series) bool { return s.Name == "" })
}

// at returns where a point lies in the square.
func (c *chart) at(p metric.Point) (x, y int) {
	return int(math.Round(side * c.X.place(p.X))), side - int(math.Round(side*c.Y.place(p.Y)))
}

// draw adds a path that takes the command first to the first point, and next to each
// other. A command is a format for the point's place.
func (c *chart) draw(s series, first, next string, points []metric.Point) {
	var path strings.Builder
	for _, p := range points {
		x, y := c.at(p)
		fmt.Fprintf(&path, first, x, y)
		first = next
	}
	s.Path = path.String()
	c.Series = append(c.Series, s)
}

// line joins points. A lone one shows as a dot.
func (c *chart) line(name string, ink ink, points ...metric.Point) {
	if len(points) == 1 {
		c.dots(marker, name, ink, points...)
		return
	}
	c.draw(series{Name: name, Shape: stroked, Ink: ink}, "M%d %d", " %d %d", points)
}

// dots draws each point as a stroke of no length, which is far fewer bytes than a circle.
func (c *chart) dots(shape shape, name string, ink ink, points ...metric.Point) {
	c.draw(series{Name: name, Shape: shape, Ink: ink}, "M%d %dh0", "M%d %dh0", points)
}

// area fills the polygon of the points.
func (c *chart) area(name string, ink ink, points ...metric.Point) {
	c.draw(series{Name: name, Shape: filled, Ink: ink}, "M%d %d", " %d %d", points)
}

// uprights draws a line from bottom to top at each x.
func (c *chart) uprights(name string, ink ink, xs ...float32) {
	tops := make([]metric.Point, len(xs))
	for i, x := range xs {
		tops[i] = metric.Point{X: float64(x), Y: c.Y.high}
	}
	down := "M%d %dV" + strconv.Itoa(side)
	c.draw(series{Name: name, Shape: stroked, Ink: ink}, down, down, tops)
}

// whiskers draws an upright line from each of the tops down to the matching bottom.
func (c *chart) whiskers(name string, ink ink, tops []metric.Point, bottoms []float64) {
	var path strings.Builder
	for i, top := range tops {
		x, y := c.at(top)
		_, bottom := c.at(metric.Point{Y: bottoms[i]})
		fmt.Fprintf(&path, "M%d %dV%d", x, y, bottom)
	}
	c.Series = append(c.Series, series{Name: name, Shape: stroked, Ink: ink, Path: path.String()})
}

// histogram draws each group's shares as steps.
func histogram(title string, x axis, h metric.Histogram, groups []string) chart {
	palette := inks
	if slices.Equal(groups, fraud.ThreeClasses()) {
		palette = []ink{blue, green, red} // fraud has the same ink as with two classes
	}
	var most float64
	for _, shares := range h.Shares {
		most = max(most, 100*slices.Max(shares))
	}
	c := chart{Title: title, X: x, Y: linear("", 0, max(most*1.05, 1), true)}
	for i := range c.Y.Ticks {
		c.Y.Ticks[i].Label += "%"
	}
	for g, shares := range h.Shares {
		edge := func(bin int) float64 { return h.Low + (h.High-h.Low)*float64(bin)/float64(len(shares)) }
		outline := []metric.Point{{X: h.Low}}
		for bin, share := range shares {
			outline = append(outline, metric.Point{X: edge(bin), Y: 100 * share}, metric.Point{X: edge(bin + 1), Y: 100 * share})
		}
		c.area(groups[g], palette[g%len(palette)], append(outline, metric.Point{X: h.High})...)
	}
	return c
}

// bounds returns the corners of the least box that holds all the points.
func bounds(sets ...[]metric.Point) (low, high metric.Point) {
	low, high = metric.Point{X: math.Inf(1), Y: math.Inf(1)}, metric.Point{X: math.Inf(-1), Y: math.Inf(-1)}
	for _, p := range slices.Concat(sets...) {
		low, high = metric.Point{X: min(low.X, p.X), Y: min(low.Y, p.Y)}, metric.Point{X: max(high.X, p.X), Y: max(high.Y, p.Y)}
	}
	return low, high
}
