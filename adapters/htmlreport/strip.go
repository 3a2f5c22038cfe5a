package htmlreport

import "github.com/fraudd/fraudd/core/metric"

// newStrip returns a chart from 0 to 1, for a row of a table.
func newStrip() chart { return chart{X: unit(""), Y: unit("")} }

// bar is a strip that is filled up to a share.
func bar(share float64) *chart {
	strip := newStrip()
	strip.band(blue, 0, share)
	return &strip
}

// band fills a strip from left to right.
func (c *chart) band(ink ink, left, right float64) {
	c.area("", ink, metric.Point{X: left}, metric.Point{X: left, Y: 1}, metric.Point{X: right, Y: 1}, metric.Point{X: right}, metric.Point{X: left})
}
