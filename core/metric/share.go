package metric

import "math"

// z95 is how many standard deviations a 95% interval reaches.
const z95 = 1.959964

// Wilson returns the score interval of a share that was seen in n independent trials.
func Wilson(share, n float64) Interval {
	const z2 = z95 * z95
	middle, reach := (n*share+z2/2)/(n+z2), z95*math.Sqrt(n*share*(1-share)+z2/4)/(n+z2)
	return Interval{Low: min(max(middle-reach, 0), share), High: max(min(middle+reach, 1), share)}
}

// Clumps holds rows that come in groups, such as the frauds of one stolen card. Its zero value is empty.
type Clumps struct {
	sizes          map[int]float64
	total, squares float64
}

// Add puts a row of some size in a group.
func (c *Clumps) Add(group int, size float64) {
	if c.sizes == nil {
		c.sizes = make(map[int]float64)
	}
	c.total += size
	c.squares += size * (2*c.sizes[group] + size)
	c.sizes[group] += size
}

// Independent is how many separate rows of one size would tell as much, if those of a group
// all fare alike: Kish's (Σ size)² / Σ size² over the groups.
func (c Clumps) Independent() float64 { return share(c.total*c.total, c.squares) }

// Groups counts those with a row.
func (c Clumps) Groups() int { return len(c.sizes) }

// Size is that of the group which the average row is in, or 1 if there is none. Rows are worth
// that many times fewer trials.
func (c Clumps) Size() float64 { return max(share(c.squares, c.total), 1) }

// Leans reports whether the sizes, which may be negative, add up to further from 0 than they would
// if each group's sign were the toss of a coin.
func (c Clumps) Leans() bool {
	// Independent is the square of a z-score here. Its bar is above z95², since five groups all agree one time in sixteen.
	return c.Independent() > 5
}
