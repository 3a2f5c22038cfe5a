package resample

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/synth"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// SMOTE puts each new row on the line from a fraud to one of its nearest
// neighbours (Chawla et al., 2002). Distances are in standard deviations, so that
// no column decides them by its units.
type SMOTE struct {
	Neighbours int `json:"neighbours"`
}

// NewSMOTE returns the plugin with the published setting.
func NewSMOTE() *SMOTE { return &SMOTE{Neighbours: 5} }

// Validate implements [sdk.Validator].
func (s *SMOTE) Validate() sdk.SettingErrors {
	if s.Neighbours < 1 {
		return sdk.SettingErrors{{Path: "neighbours", Message: fmt.Sprintf("neighbours is %d; make it 1 or more", s.Neighbours)}}
	}
	return nil
}

// Augment implements [sdk.Augmenter].
func (s *SMOTE) Augment(ctx context.Context, order sdk.Order, _ func(sdk.Progress)) (sdk.Rows, error) {
	frauds := order.Frauds
	if s.Neighbours >= frauds.N {
		return sdk.Rows{}, fmt.Errorf("%d frauds are too few for each to have %d neighbours; set neighbours to at most %d", frauds.N, s.Neighbours, frauds.N-1)
	}
	standard := synth.MomentsOf(frauds).Standardise(frauds)
	neighbours := make([][]int, frauds.N)
	random, made := rand.New(rand.NewPCG(order.Seed, 0)), order.NewRows()
	for i := range made.N {
		if err := ctx.Err(); err != nil {
			return sdk.Rows{}, err
		}
		from := random.IntN(frauds.N)
		if neighbours[from] == nil {
			neighbours[from] = nearest(standard, from, s.Neighbours)
		}
		to, way := neighbours[from][random.IntN(s.Neighbours)], random.Float64()
		for j, x := range frauds.Row(from) {
			made.Row(i)[j] = fraud.Narrow((1-way)*float64(x) + way*float64(frauds.At(to, j)))
		}
	}
	return made, nil
}

// nearest returns the k other rows that are nearest to one.
func nearest(rows sdk.Rows, to, k int) []int {
	var others []int
	distances := make([]float64, rows.N)
	for i := range rows.N {
		if i != to {
			others, distances[i] = append(others, i), synth.SquaredDistance(rows.Row(to), rows.Row(i))
		}
	}
	slices.SortFunc(others, func(a, b int) int { return cmp.Or(cmp.Compare(distances[a], distances[b]), a-b) })
	return slices.Clone(others[:k])
}
