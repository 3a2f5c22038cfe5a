package metric

// Confusion holds the weights of rows by what was done and what was true.
type Confusion struct {
	// Caught and Missed are the positives that were and were not flagged.
	Caught, Missed float64
	// Alarms and Cleared are the negatives that were and were not flagged.
	Alarms, Cleared float64
}

// Add counts one row.
func (c *Confusion) Add(flagged, positive bool, weight float64) {
	switch {
	case flagged && positive:
		c.Caught += weight
	case positive:
		c.Missed += weight
	case flagged:
		c.Alarms += weight
	default:
		c.Cleared += weight
	}
}

// Precision is the share of flagged rows that were positive, or 0 if none was flagged.
func (c Confusion) Precision() float64 { return share(c.Caught, c.Caught+c.Alarms) }

// Recall is the share of positives that were flagged.
func (c Confusion) Recall() float64 { return share(c.Caught, c.Caught+c.Missed) }

// F is the Fβ score, which counts recall beta times as much as precision.
func (c Confusion) F(beta float64) float64 {
	b2 := beta * beta
	return share((1+b2)*c.Caught, (1+b2)*c.Caught+b2*c.Missed+c.Alarms)
}

// Accuracy is the share of rows that were treated rightly.
func (c Confusion) Accuracy() float64 { return share(c.Caught+c.Cleared, c.total()) }

// Flagged is the share of rows that were flagged.
func (c Confusion) Flagged() float64 { return share(c.Caught+c.Alarms, c.total()) }

// Prevalence is the share of rows that were positive.
func (c Confusion) Prevalence() float64 { return share(c.Caught+c.Missed, c.total()) }

func (c Confusion) total() float64 { return c.Caught + c.Missed + c.Alarms + c.Cleared }

func share(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}
