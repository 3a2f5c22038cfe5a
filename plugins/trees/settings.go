package trees

import (
	"github.com/fraudd/fraudd/plugins/internal/objection"
	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/plugins/trees/internal/boost"
)

const (
	mostTrees = 10_000
	deepest   = 12
	mostCuts  = 255
)

// New returns the plugin with its default settings.
func New() *Trees {
	return &Trees{
		Recipe:       boost.Recipe{Depth: 5, LearningRate: 0.05, L2: 3, RowShare: 0.2, ColumnShare: 0.8, Cuts: 1},
		FeatureNames: []string{},
	}
}

// Validate returns every objection to the settings.
func (t *Trees) Validate() sdk.SettingErrors {
	var o objection.List
	o.Within("trees", t.Trees, 0, mostTrees)
	o.Within("depth", t.Depth, 1, deepest)
	o.Between("learning_rate", t.LearningRate, 0.001, 1)
	o.Between("l2", t.L2, 0.001, 10_000)
	o.Between("row_share", t.RowShare, 0.001, 1)
	o.Between("column_share", t.ColumnShare, 0.001, 1)
	o.Within("cuts", t.Cuts, 1, mostCuts)
	return sdk.SettingErrors(o)
}

// Grid is what a sweep tries.
func (*Trees) Grid() sdk.Grid {
	return sdk.Grid{"depth": {"3", "5", "8"}, "l2": {"1", "10"}, "cuts": {"1", "4"}}
}
