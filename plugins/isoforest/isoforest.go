// Package isoforest is an Isolation Forest (Liu, Ting and Zhou, 2008): a baseline
// that learns only what ordinary rows look like. Random cuts isolate an odd row
// sooner than an ordinary one.
package isoforest

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/fraudd/fraudd/plugins/internal/objection"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// The plugin's name and version.
const (
	Name    = "isoforest"
	Version = "0.1.0"
)

const (
	mostTrees  = 2000
	mostSample = 4096
)

// Forest is the plugin. It implements [sdk.Unsupervised], [sdk.Sweepable] and [sdk.Validator].
type Forest struct {
	// Trees counts the trees.
	Trees int `json:"trees"`
	// SampleSize is the most rows that one tree is grown on.
	SampleSize int `json:"sample_size"`

	inputs []string
	trees  []tree
	// usualPath is the mean path length of a row among those of a sample.
	usualPath float32
}

// New returns the plugin with the paper's settings.
func New() *Forest { return &Forest{Trees: 100, SampleSize: 256} }

// Validate returns every objection to the settings.
func (f *Forest) Validate() sdk.SettingErrors {
	var o objection.List
	o.Within("trees", f.Trees, 1, mostTrees)
	o.Within("sample_size", f.SampleSize, 2, mostSample)
	return sdk.SettingErrors(o)
}

// Train grows each tree on its own sample of the legitimate training rows.
func (f *Forest) Train(ctx context.Context, job sdk.Job, report func(sdk.Progress)) (sdk.Fit, error) {
	if !job.Layout.Classes.AboutFraud() {
		return sdk.Fit{}, errors.New("an isolation forest only tells odd rows from legitimate ones; name the class that counts as fraud with --positive")
	}
	var ordinary []int
	for row, class := range job.Train.Labels {
		if class == 0 {
			ordinary = append(ordinary, row)
		}
	}
	size := min(f.SampleSize, len(ordinary))
	if size < 2 || job.Train.Rows.Width == 0 {
		return sdk.Fit{}, errors.New("an isolation forest needs at least two legitimate rows and one input; add data")
	}
	g := grower{rows: job.Train.Rows, random: rand.New(rand.NewPCG(job.Seed, 0))}
	trees := make([]tree, f.Trees)
	for i := range trees {
		if err := ctx.Err(); err != nil {
			return sdk.Fit{}, err
		}
		trees[i] = g.grow(g.draw(ordinary, size))
		report(sdk.Progress{Step: i + 1, Steps: len(trees)})
	}
	return sdk.Fit{Layout: job.Layout, Tensors: tensorsOf(trees, meanPath(size))}, nil
}

// NeedsNoLabels says that rows of which few are frauds will do as the legitimate ones.
func (*Forest) NeedsNoLabels() {}

// Grid is what a sweep tries.
func (*Forest) Grid() sdk.Grid {
	return sdk.Grid{"trees": {"100", "400"}, "sample_size": {"64", "256", "1024", "4096"}}
}

// Load makes f score with a fit.
func (f *Forest) Load(fit sdk.Fit) (err error) {
	if f.trees, f.usualPath, err = treesOf(fit); err != nil {
		return objection.Unusable(Name, err)
	}
	f.inputs = fit.Layout.Numbers
	return nil
}

// Inputs names the numbers that the loaded model was trained on.
func (f *Forest) Inputs() []string { return f.inputs }

// Score gives each row the anomaly score 2^(−mean path / usual path), which the
// host calibrates. It cannot tell review from fraud, so they share the score.
func (f *Forest) Score(_ context.Context, rows sdk.Rows, out sdk.Scores) error {
	for from := 0; from < rows.N; from += chunk {
		some := rows.Slice(from, min(from+chunk, rows.N))
		var paths [chunk]float32
		f.sumPaths(paths[:some.N], some)
		for i, sum := range paths[:some.N] {
			anomaly := float32(math.Exp2(-float64(sum / float32(len(f.trees)) / f.usualPath)))
			p := out.Row(from + i)
			for class := range p {
				p[class] = anomaly / float32(len(p)-1)
			}
			p[0] = 1 - anomaly
		}
	}
	return nil
}

// sumPaths fills zeroed sums with each row's path lengths, added in the trees' order.
func (f *Forest) sumPaths(sums []float32, rows sdk.Rows) {
	const few = 8
	if rows.N < few {
		for i := range sums {
			sums[i] = sumPaths(f.trees, rows.Row(i))
		}
		return
	}
	for _, t := range f.trees {
		t.addPaths(sums, rows)
	}
}
