package simulate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

// dice draw everything that is left to chance.
type dice struct{ *rand.Rand }

func (d dice) chance(p float64) bool { return d.Float64() < p }

// between is uniform from lo to hi, both included.
func (d dice) between(lo, hi int) int { return lo + d.IntN(hi-lo+1) }

// around is log-normal: sigma is the standard deviation of its logarithm.
func (d dice) around(median, sigma float64) float64 {
	return median * math.Exp(sigma*d.NormFloat64())
}

// wait is exponential, in whole seconds, and at least one.
func (d dice) wait(mean time.Duration) time.Duration {
	return time.Duration(d.ExpFloat64()*float64(mean)).Truncate(time.Second) + time.Second
}

// poisson counts the events in a time in which mean are expected.
func (d dice) poisson(mean float64) int {
	n := 0
	for t := d.ExpFloat64(); t < mean; t += d.ExpFloat64() {
		n++
	}
	return n
}

// clock is a time of day that is normal about the given hour.
func (d dice) clock(hour, spread float64) time.Duration {
	t := time.Duration((hour + spread*d.NormFloat64()) * float64(time.Hour))
	return ((t%day + day) % day).Truncate(time.Second)
}

// near is normal about p, by km in each direction, to four decimals of a degree.
func (d dice) near(p fraud.Place, km float64) fraud.Place {
	const kmPerDegree = 111.2
	lat := p.Lat + d.NormFloat64()*km/kmPerDegree
	lon := p.Lon + d.NormFloat64()*km/kmPerDegree/math.Cos(p.Lat*math.Pi/180)
	return fraud.Place{Lat: math.Round(lat*1e4) / 1e4, Lon: math.Round(lon*1e4) / 1e4, Known: true}
}

// id is 80 random bits, so it says nothing about what it names and does not repeat.
func (d dice) id(prefix string) string {
	return fmt.Sprintf("%s_%016x%04x", prefix, d.Uint64(), d.Uint32()>>16)
}

func oneOf[T any](d dice, items []T) T { return items[d.IntN(len(items))] }

// weighted picks an item with a chance in proportion to its weight.
func weighted[T any](d dice, items []T, weight func(*T) float64) *T {
	var total float64
	for i := range items {
		total += weight(&items[i])
	}
	left := d.Float64() * total
	for i := range items[1:] {
		if left -= weight(&items[i]); left < 0 {
			return &items[i]
		}
	}
	return &items[len(items)-1]
}
