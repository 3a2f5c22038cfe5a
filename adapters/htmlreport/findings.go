package htmlreport

import (
	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/training"
)

// findings is all that is known of the scorer that a page is about.
type findings struct {
	About
	// rows are those that it was judged on, and scope says why they are fair to it, or is "".
	rows  training.Extent
	scope string
	// cautions are the warnings that do not come from the figures.
	cautions []string
	data     sheet

	// report is nil, and study too, if it was not tested.
	report *training.Report
	study  *training.Study
	funnel *training.Funnel
	// others were trained beside it.
	others   []training.Peer
	backtest *deciding.Backtest
	trials   []deciding.Comparison
}

func (f findings) name() string { return f.Cards[0].Name }

// origin is zero for a scorer that fraudd did not train.
func (f findings) origin() scoring.Origin {
	if model := f.Cards[0].Model; model != nil {
		return model.Origin
	}
	return scoring.Origin{}
}

// noun is what the data has a row for.
func (f findings) noun() string {
	if f.rows.Days > 0 {
		return "payment"
	}
	return "row"
}

// sections come in the order of a reader's questions.
func (f findings) sections() (all []section) {
	add := func(id string, s section) {
		s.ID = id
		all = append(all, s)
	}
	add("verdict", f.verdict())
	if f.report != nil {
		if f.backtest != nil && f.backtest.Old != nil {
			add("backtest", backtest(f.backtest))
		}
		add("trials", trials(f.trials))
		add("costs", f.costs())
		add("scorers", f.sideBySide())
		add("funnel", funnel(f.funnel))
		add("calibration", f.calibration())
		add("inputs", influence(f.study.Influence, f.report))
		if f.backtest != nil && f.backtest.Old == nil { // it then differs from the costs by the rules alone
			add("backtest", backtest(f.backtest))
		}
	}
	add("card", f.card())
	return all
}
