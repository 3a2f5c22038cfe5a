package nn

import "math"

// OneCycle returns the share of the peak learning rate to use when done, from 0 to
// 1, of the training is over. It climbs for a tenth, then falls along a cosine to 0.
func OneCycle(done float64) float64 {
	const climb = 0.1
	if done < climb {
		return done / climb
	}
	return (1 + math.Cos(math.Pi*(done-climb)/(1-climb))) / 2
}
