package metric

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
)

const (
	forestFolds = 5
	forestTrees = 100
	// mostRounds bounds the work of averaging over several samples of the made rows.
	mostRounds = 3
)

// detection sets the real rows against as many made ones at a time. With more, a
// forest would know the made rows by their likeness to each other.
func detection(made, genuine fraud.Rows) float64 {
	random := rand.New(rand.NewPCG(1, 1))
	rounds, n := min(made.N/genuine.N, mostRounds), genuine.N
	order := random.Perm(made.N)
	var sum float64
	for round := range rounds {
		both := made.Pick(order[round*n:][:n])
		both.N, both.Numbers = 2*n, append(both.Numbers, genuine.Pick(random.Perm(n)).Numbers...)
		sum += (&forest{rows: both, random: random}).crossValidate()
	}
	return sum / float64(rounds)
}

// forest is Breiman's random forest, for rows whose first half is made and whose
// second is real. It keeps no trees: the rows to be judged go down each as it grows.
type forest struct {
	rows   fraud.Rows
	random *rand.Rand
	votes  []Outcome
}

func (f *forest) isMade(row int) bool { return 2*row < f.rows.N }

// crossValidate returns the ROC-AUC of votes by trees that did not see the row.
func (f *forest) crossValidate() float64 {
	f.votes = make([]Outcome, f.rows.N)
	for fold := range forestFolds {
		var train, judged []int
		for row := range f.rows.N {
			if row%(f.rows.N/2)%forestFolds == fold {
				judged, f.votes[row] = append(judged, row), Outcome{Positive: f.isMade(row), Weight: 1}
			} else {
				train = append(train, row)
			}
		}
		sample := make([]int, len(train))
		for range forestTrees {
			for i := range sample {
				sample[i] = train[f.random.IntN(len(train))]
			}
			f.grow(sample, judged)
		}
	}
	return Rank(f.votes).ROCAUC()
}

// grow splits the sample until its parts are pure, and reorders both arguments.
func (f *forest) grow(sample, judged []int) {
	if len(judged) == 0 {
		return
	}
	made := 0
	for _, row := range sample {
		if f.isMade(row) {
			made++
		}
	}
	if made > 0 && made < len(sample) {
		if column, cut, found := f.bestCut(sample, made); found {
			s, j := f.partition(sample, column, cut), f.partition(judged, column, cut)
			f.grow(sample[:s], judged[:j])
			f.grow(sample[s:], judged[j:])
			return
		}
	}
	for _, row := range judged {
		f.votes[row].Score += float32(made) / float32(len(sample))
	}
}

// bestCut returns the cut with the least Gini impurity among √width random columns,
// or more if those are constant.
func (f *forest) bestCut(sample []int, made int) (column int, cut float64, found bool) {
	type point struct {
		x    float32
		made bool
	}
	points := make([]point, len(sample))
	gini := func(hits, n int) float64 { return float64(hits*(n-hits)) / float64(n) }
	least, enough := math.Inf(1), int(math.Sqrt(float64(f.rows.Width)))
	for tried, j := range f.random.Perm(f.rows.Width) {
		if found && tried >= enough {
			break
		}
		for i, row := range sample {
			points[i] = point{f.rows.At(row, j), f.isMade(row)}
		}
		slices.SortFunc(points, func(a, b point) int { return cmp.Compare(a.x, b.x) })
		below := 0
		for i, p := range points[:len(points)-1] {
			if p.made {
				below++
			}
			next := points[i+1].x
			if impurity := gini(below, i+1) + gini(made-below, len(points)-i-1); p.x < next && impurity < least {
				least, column, cut, found = impurity, j, (float64(p.x)+float64(next))/2, true
			}
		}
	}
	return column, cut, found
}

// partition moves the rows that are below the cut to the front, and counts them.
func (f *forest) partition(rows []int, column int, cut float64) (below int) {
	for i, row := range rows {
		if float64(f.rows.At(row, column)) < cut {
			rows[i], rows[below] = rows[below], row
			below++
		}
	}
	return below
}
