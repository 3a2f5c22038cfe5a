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
	return &Trees{Recipe: boost.Recipe{Depth: 6, LearningRate: 0.05, L2: 3, RowShare: 0.2, ColumnShare: 0.5, Cuts: 2}}
}

// Validate returns every objection to the settings.
func (t *Trees) Validate() sdk.SettingErrors {
	var o objection.List
	share := func(path string, value float64) {
		o.Check(value >= 0.001 && value <= 1, path, "%s is %v; make it from 0.001 to 1", path, value)
	}
	o.Within("trees", t.Trees, 0, mostTrees)
	o.Within("depth", t.Depth, 1, deepest)
	share("learning_rate", t.LearningRate)
	o.Check(t.L2 >= 0.001 && t.L2 <= 1e6, "l2", "l2 is %v; make it from 0.001 to 1000000", t.L2)
	share("row_share", t.RowShare)
	share("column_share", t.ColumnShare)
	o.Within("cuts", t.Cuts, 1, mostCuts)
	return sdk.SettingErrors(o)
}

// Grid is what a sweep tries.
func (*Trees) Grid() sdk.Grid {
	return sdk.Grid{"depth": {"4", "6", "8"}, "l2": {"1", "10"}, "cuts": {"1", "4", "255"}}
}
