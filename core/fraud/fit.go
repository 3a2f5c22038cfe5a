package fraud

// Layout names the columns of the [Rows] that a scorer takes and of the [Scores]
// that it gives.
type Layout struct {
	Numbers []string
	Texts   []string
	Classes Classes
}

// WordColumn names the 0-or-1 number that stands for one word of a category.
func WordColumn(category, word string) string { return category + "=" + word }

// Examples are rows with their classes.
type Examples struct {
	Rows Rows
	// Labels holds each row's index into the layout's classes.
	Labels []int32
}

// Job is all that a trainer is given.
type Job struct {
	Layout Layout
	// Train holds every class at least once, unless the trainer needs no labels.
	Train Examples
	// MadeRows counts the last rows of Train, which are frauds that an augmenter made from
	// the others. They may be learned from, but are no evidence of how well a model does.
	MadeRows int
	// Validation is for stopping early and choosing among fits. It may be empty.
	Validation Examples
	// Seed is the only source of chance: the same job gives the same bits.
	Seed uint64
	// LegitWeight is how many real legitimate rows each one here stands for.
	LegitWeight float64
}

// RealTrain returns the training rows that were not made.
func (j Job) RealTrain() Examples {
	n := j.Train.Rows.N - j.MadeRows
	return Examples{Rows: j.Train.Rows.Slice(0, n), Labels: j.Train.Labels[:n]}
}

// Progress is a trainer's or augmenter's account of one step, such as an epoch.
type Progress struct {
	// Step counts from 1 to Steps, or to less if the trainer stops early.
	Step, Steps int
	// Figures are measurements by name, such as "loss".
	Figures map[string]float64
	// Cuts, from a trainer that learns some, has a list for each of the layout's numbers,
	// in that column's own units. Most steps leave it nil, and the latest is drawn.
	Cuts [][]float32
	// Sample, from an augmenter, is a few hundred rows as it would make them now, or none.
	Sample Rows
}

// Share is how much of the work is done, up to 1.
func (p Progress) Share() float64 { return min(float64(p.Step)/float64(max(p.Steps, 1)), 1) }

// Fit is what a trainer learned.
type Fit struct {
	Layout  Layout
	Tensors []Tensor
	// Parameters counts the learned values, or is 0 where that means nothing.
	Parameters int
	// Rules is nil unless the trainer learns rules. It then scores with exactly these.
	Rules *RuleSet
	// Foreign stands in place of all else: a model file that another program wrote.
	Foreign []byte
}

// Tensor is a named array of either numbers or opaque bytes.
type Tensor struct {
	Name string
	// Shape multiplies out to the length of whichever of Floats and Bytes is set.
	Shape  []int
	Floats []float32
	Bytes  []byte
}
