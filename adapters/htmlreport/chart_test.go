package htmlreport

import (
	"reflect"
	"slices"
	"testing"

	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/training"
)

func TestTicksAreRoundAndInPlace(t *testing.T) {
	for name, c := range map[string]struct {
		axis axis
		want []tick
	}{
		"unit":     {unit(""), []tick{{"0", 0}, {"0.2", 20}, {"0.4", 40}, {"0.6", 60}, {"0.8", 80}, {"1", 100}}},
		"signed":   {linear("", -7, 13, false), []tick{{"-5", 10}, {"0", 35}, {"5", 60}, {"10", 85}}},
		"whole":    {linear("", 1, 3, true), []tick{{"1", 0}, {"2", 50}, {"3", 100}}},
		"one step": {linear("", 1, 1, true), []tick{{"1", 50}}},
		"log":      {logarithmic("", 0.02, 2), []tick{{"0.1", 34.9}, {"1", 84.9}}},
		"odds":     {odds("", -5, 5), []tick{{"0.5", 50}, {"0.01", 4}, {"0.99", 96}, {"0.1", 28}, {"0.9", 72}}},
		"long":     {linear("", 1e5, 2e5, false), []tick{{"100000", 0}, {"140000", 40}, {"180000", 80}}},
	} {
		if !slices.Equal(c.axis.Spaced(), c.want) {
			t.Errorf("%s: got %v, want %v", name, c.axis.Spaced(), c.want)
		}
	}
}

func TestPathsStayInTheFrame(t *testing.T) {
	c := chart{X: linear("", 0, 10, false), Y: unit("")}
	c.line("", blue, metric.Point{}, metric.Point{X: 5, Y: 0.25}, metric.Point{X: 11, Y: 2})
	c.uprights("", grey, -1, 2.5)
	if line, cut := c.Series[0].Path, c.Series[1].Path; line != "M0 1000 500 750 1000 0" || cut != "M0 0V1000M250 0V1000" {
		t.Errorf("got %q and %q", line, cut)
	}
}

func TestSnapshotsShareTheFinalAxes(t *testing.T) {
	p := &training.Portrait{
		Real: []metric.Point{{X: -1, Y: -1}, {X: 1, Y: 1}}, Made: []metric.Point{{}},
		Snapshots: []training.Snapshot{{Made: []metric.Point{{X: 90, Y: -90}}}, {Made: []metric.Point{{}}}},
	}
	final := likeness(nil, p).Charts[0]
	for _, panel := range snapshots(p).Panels {
		if !reflect.DeepEqual([]any{panel.X.Ticks, panel.Y.Ticks, panel.Series[0]}, []any{final.X.Ticks, final.Y.Ticks, final.Series[0]}) {
			t.Errorf("got %v, want the axes and real rows of %v", panel, final)
		}
	}
}
