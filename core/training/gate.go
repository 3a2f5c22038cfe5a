package training

import (
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/scoring"
)

// fewestCleared is how many rows a gate must clear for their scores to be calibrated.
// One that clears fewer would save nothing, and stays shut.
const fewestCleared = 100

// route fits the gates of a trained blend, and the calibration of each way out. From
// then on, the outcome's unseen scores and thresholds are those of the whole chain.
func (p *Plan) route(o *Outcome, stages []*Stage) {
	model, heldOut := o.tested, p.heldOut()
	blend := o.unseen.Pick(heldOut)
	model.Calibration.Apply(blend)
	flagged, held := make([]bool, p.Rows.N), make([]bool, p.Rows.N)
	for i, row := range heldOut {
		flagged[row] = model.Thresholds.Flags(blend.Row(i))
	}
	for m, member := range o.chain.Members {
		if stage := stages[len(o.chain.Prefilters)+m]; member.Always {
			said := stage.unseen.Pick(heldOut)
			stage.Calibrate(said)
			for i, row := range heldOut {
				held[row] = held[row] || stage.Thresholds.Flags(said.Row(i))
			}
		}
	}

	// settle calibrates the scores of the rows that take one way out, and makes them final.
	settle := func(rows []int, from fraud.Scores) scoring.Calibration {
		s := p.scored(rows, from.Pick(rows))
		calibration := s.calibrate()
		spread(o.unseen, rows, s.scores)
		return calibration
	}
	model.Routing = new(scoring.Routing)
	open := slices.Clone(heldOut)
	for k, prefilter := range o.chain.Prefilters {
		said := recast(stages[k].unseen, blend.Classes)
		atStake := slices.DeleteFunc(slices.Clone(open), func(row int) bool { return held[row] || !flagged[row] })
		gate := scoring.Gate{Scorer: prefilter.Scorer, MissBudget: prefilter.MissBudget}
		gate.Below = p.scored(heldOut, said.Pick(heldOut)).highestGate(p.scored(atStake, said.Pick(atStake)), gate.MissBudget)

		clears := func(row int) bool { return !held[row] && gate.Clears(said.Row(row)) }
		cleared := slices.DeleteFunc(slices.Clone(open), func(row int) bool { return !clears(row) })
		if len(cleared) < fewestCleared {
			gate.Below, cleared = 0, nil
		}
		gate.Calibration, open = settle(cleared, said), slices.DeleteFunc(open, clears)
		model.Routing.Gates = append(model.Routing.Gates, gate)
	}
	model.Routing.Passed = settle(open, o.unseen)
	model.Thresholds = p.scored(heldOut, o.unseen.Pick(heldOut)).thresholds()
}

// highestGate returns the level of concern below which a pre-filter with these scores may
// clear rows. atStake are those of them that the ensemble would flag.
//
// Of n frauds, a new one falls below the k-th lowest with a chance of k/(n+1). So the
// budget holds in expectation, whatever the scores mean. It holds for a review class too.
func (s scored) highestGate(atStake scored, budget float64) float32 {
	last := len(s.classes) - 1
	// No gate clears a row that its own pre-filter would flag.
	gate := metric.Rank(s.outcomes(policy.Concern, legitimate+1, last)).BestCut(policy.MostLenient)
	for class, n := range tally(s.labels, s.classes) {
		var concerns []float32
		for i, label := range atStake.labels {
			if int(label) == class {
				concerns = append(concerns, policy.Concern(atStake.scores.Row(i)))
			}
		}
		slices.Sort(concerns)
		switch k := budget * float64(n+1); {
		case class == legitimate || int(k) > len(concerns):
		case len(concerns) == 0:
			gate *= float32(k)
		case k < 1: // too few frauds to say, so it stays under the lowest in proportion
			gate = min(gate, concerns[0]*float32(k))
		default:
			gate = min(gate, concerns[int(k)-1])
		}
	}
	return gate
}

func recast(scores fraud.Scores, classes int) fraud.Scores {
	to := fraud.NewScores(scores.Len(), classes)
	for i := range scores.Len() {
		scoring.Recast(to.Row(i), scores.Row(i))
	}
	return to
}
