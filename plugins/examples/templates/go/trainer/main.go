// Command my-plugin is a fraudd scorer that learns: Gaussian naive Bayes.
package main

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/fraudd/fraudd/plugins/sdk"
)

// bayes's exported fields are the plugin's settings.
type bayes struct {
	// Smoothing is the share of a column's whole variance that is added to each class's.
	Smoothing float64 `json:"smoothing"`

	inputs []string
	// curves holds a mean and a standard deviation for each class and input.
	curves []float32
}

// A slip in a method's signature would otherwise only lose the ability.
var _ sdk.Trainer = (*bayes)(nil)

func (b *bayes) Validate() sdk.SettingErrors {
	if b.Smoothing <= 0 {
		return sdk.SettingErrors{{Path: "smoothing", Message: `setting "smoothing" must be above 0`}}
	}
	return nil
}

// Train learns no priors, since fraudd calibrates the scores.
func (b *bayes) Train(_ context.Context, job sdk.Job, report func(sdk.Progress)) (sdk.Fit, error) {
	var curves []float32
	for class := range job.Layout.Classes {
		for j := range job.Layout.Numbers {
			_, whole := moments(job.Train, j, func(int32) bool { return true })
			mean, variance := moments(job.Train, j, func(label int32) bool { return int(label) == class })
			if whole == 0 {
				mean, variance = 0, 1 // a constant says nothing, so all classes get one curve
			}
			curves = append(curves, float32(mean), float32(math.Sqrt(variance+b.Smoothing*whole)))
		}
		report(sdk.Progress{Step: class + 1, Steps: len(job.Layout.Classes)})
	}
	tensor := sdk.Tensor{Name: "curves", Shape: shape(job.Layout), Floats: curves}
	return sdk.Fit{Layout: job.Layout, Tensors: []sdk.Tensor{tensor}, Parameters: len(curves)}, nil
}

// moments measures column j over the rows that have it and whose label is wanted.
func moments(e sdk.Examples, j int, wanted func(label int32) bool) (mean, variance float64) {
	var n float64
	for i, label := range e.Labels {
		if x := float64(e.Rows.At(i, j)); wanted(label) && !math.IsNaN(x) {
			n++
			step := x - mean
			mean += step / n
			variance += (step*(x-mean) - variance) / n
		}
	}
	return mean, variance
}

func shape(layout sdk.Layout) []int { return []int{len(layout.Classes), len(layout.Numbers), 2} }

func (b *bayes) Load(fit sdk.Fit) error {
	if len(fit.Tensors) != 1 || !slices.Equal(fit.Tensors[0].Shape, shape(fit.Layout)) {
		return errors.New("the model has no curves for its inputs; train it again")
	}
	b.inputs, b.curves = fit.Layout.Numbers, fit.Tensors[0].Floats
	return nil
}

func (b *bayes) Inputs() []string { return b.inputs }

func (b *bayes) Score(_ context.Context, rows sdk.Rows, out sdk.Scores) error {
	logs := make([]float64, out.Classes)
	for i := range rows.Len() {
		for class := range logs {
			logs[class] = b.logLikelihood(class, rows.Row(i))
		}
		top, sum := slices.Max(logs), 0.0
		for _, l := range logs {
			sum += math.Exp(l - top)
		}
		for class, l := range logs {
			out.Row(i)[class] = float32(math.Exp(l-top) / sum)
		}
	}
	return nil
}

// logLikelihood leaves out the numbers that are missing.
func (b *bayes) logLikelihood(class int, row []float32) (sum float64) {
	for j, x := range row {
		curve := b.curves[2*(class*len(row)+j):]
		mean, deviation := float64(curve[0]), float64(curve[1])
		if z := (float64(x) - mean) / deviation; !math.IsNaN(z) {
			sum -= z*z/2 + math.Log(deviation)
		}
	}
	return sum
}

func main() { sdk.Serve("my-plugin", "0.1.0", &bayes{Smoothing: 0.1}) }
