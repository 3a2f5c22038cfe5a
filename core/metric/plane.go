package metric

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/synth"
)

// Plane is the first two principal components of some standardised rows.
type Plane struct {
	// Explained is each component's share of the variance.
	Explained [2]float64

	units synth.Moments
	axes  [2][]float64
}

// FitPlane takes at least two rows of finite numbers. A component that they lack, as
// one column lacks a second, puts every row at 0.
func FitPlane(rows fraud.Rows) Plane {
	p := Plane{units: synth.MomentsOf(rows)}
	standard := make([]float64, len(rows.Numbers))
	for at, x := range p.units.Standardise(rows).Numbers {
		standard[at] = float64(x)
	}
	var pc stat.PC
	if !pc.PrincipalComponents(mat.NewDense(rows.N, rows.Width, standard), nil) {
		return p
	}
	var vectors mat.Dense
	pc.VectorsTo(&vectors)
	variances := pc.VarsTo(nil)
	for k := range min(len(variances), len(p.axes)) {
		p.axes[k], p.Explained[k] = mat.Col(nil, k, &vectors), share(variances[k], floats.Sum(variances))
	}
	return p
}

// Project returns where rows lie on the plane.
func (p Plane) Project(rows fraud.Rows) []Point {
	standard, points := p.units.Standardise(rows), make([]Point, rows.N)
	for i := range points {
		var along [2]float64
		for k, axis := range p.axes {
			for j, weight := range axis {
				along[k] += weight * float64(standard.At(i, j))
			}
		}
		points[i] = Point{along[0], along[1]}
	}
	return points
}
