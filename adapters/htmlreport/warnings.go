package htmlreport

import "fmt"

// warnings are the reasons to doubt a verdict, or to read it with care.
func (f findings) warnings() (all []string) {
	if r := f.report; r != nil && r.Detection != nil {
		if f.study.Costs.Few() {
			all = append(all, f.fewFrauds())
		}
		if b, off := f.study.Reliability.Worst(); off && !f.origin().Unlabelled {
			all = append(all, fmt.Sprintf("Some scores are poor probabilities. Those from %s promise %s among %s, and the labels show %s.",
				bandName(b), several(b.Expected, "fraud"), several(b.Rows, f.noun()), count(b.Frauds)))
		}
		if r.LegitWeight != 1 {
			all = append(all, fmt.Sprintf("The data is reweighted: each legitimate row counts %v times, so these %s stand for %s. "+
				"Good %ss and reviews are estimates, which move in steps of that size.", r.LegitWeight, several(r.Rows, "row"), number(f.study.Costs.Rows, 0), f.noun()))
		}
	}
	if f.report != nil {
		all = append(all, f.cautions...)
	}
	if f.Cards[0].Starter {
		all = append(all, "This is the starter model, which learned from simulated payments. Train on your own data before you trust it.")
	}
	if f.rows.Simulated {
		all = append(all, "The data seems to come from fraudd simulate, to judge by its ids. Figures on made-up payments say nothing about real ones.")
	}
	return all
}

func (f findings) fewFrauds() string {
	basis := several(f.report.Frauds, "fraud")
	if as := number(f.study.Costs.Independent, 0); as != count(f.report.Frauds) {
		basis += ", on so few accounts that they count as about " + as
	}
	return "The figures are rough: they rest on " + basis + ". Test on more before you decide."
}
