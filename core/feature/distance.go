package feature

import (
	"math"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

const (
	earthRadiusKm = 6371
	// minSpreadKm keeps the next street from being far away for someone who has
	// only ever paid in one shop.
	minSpreadKm = 20
)

// distance is how far a payment is from the mean of the earlier places, in units
// of their own root-mean-square distance from it, or NaN.
func distance(w window, _ time.Duration) fold {
	return &distanceFold{newPerKey[slidingSum[vector]](w)}
}

type distanceFold struct{ perKey[slidingSum[vector]] }

func (f *distanceFold) pay(slot int, p *payment) float64 {
	if !f.of.in(p.Transaction) {
		return math.NaN()
	}
	places, here := &f.states[slot], onSphere(p.Place)
	sum, n := places.after(p.at - f.span)
	places.add(p.at, here)
	if n == 0 {
		return math.NaN()
	}
	centre := sum.times(1 / float64(n))
	// Every place has length 1, so the mean of |place − centre|² is 1 − |centre|².
	const minSpread = float64(minSpreadKm) / earthRadiusKm
	variance := max(1-centre.squared(), minSpread*minSpread)
	return math.Sqrt(here.plus(centre.times(-1)).squared() / variance)
}

// A vector is a point in space, in Earth radii. Unlike degrees, vectors average
// correctly across the antimeridian and the poles.
type vector struct{ x, y, z float64 }

func onSphere(p fraud.Place) vector {
	sinLat, cosLat := math.Sincos(p.Lat * math.Pi / 180)
	sinLon, cosLon := math.Sincos(p.Lon * math.Pi / 180)
	return vector{cosLat * cosLon, cosLat * sinLon, sinLat}
}

func (a vector) plus(b vector) vector   { return vector{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vector) times(k float64) vector { return vector{k * a.x, k * a.y, k * a.z} }
func (a vector) squared() float64       { return a.x*a.x + a.y*a.y + a.z*a.z }
