package training

// Seeds sums up one scorer over several seeds, each with its own split and training.
type Seeds struct {
	Seeds []uint64 `json:"seeds"`
	// Figures are on each seed's test rows.
	Figures []Spread `json:"figures"`
	// Recurrence is for a scorer that learns rules, the commonest input first.
	Recurrence []Recurrence `json:"recurrence,omitempty"`
}

// Spread is how one figure varies with the seed.
type Spread struct {
	// Name is as in a [Report]'s JSON, and Title is for people.
	Name  string  `json:"name"`
	Title string  `json:"-"`
	Mean  float64 `json:"mean"`
	// Deviation is the sample's standard deviation.
	Deviation float64 `json:"deviation"`
	// Values has one for each seed.
	Values []float64 `json:"values"`
}

// Recurrence counts the seeds whose rules use an input.
type Recurrence struct {
	Input string `json:"input"`
	Seeds int    `json:"seeds"`
}
