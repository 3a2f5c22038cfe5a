package feature

import (
	"math"
	"slices"
)

// Source is a value that a caller may give in place of the features made from it.
type Source struct {
	Name string
	// Min and Max bound the value, and are themselves allowed.
	Min, Max float32
	Makes    []Derived
}

// Derived is a feature that is a function of one [Source].
type Derived struct {
	Feature string
	// From gives NaN for NaN.
	From func(float32) float32
}

// Sources lists those of the card's twelve values that are not features already.
// The [Engine] goes through the same functions, so both routes give the same bits.
func Sources() []Source {
	var sources []Source
	for _, value := range cardValues {
		if source := value.Source; source.Name != source.Makes[0].Feature {
			source.Makes = slices.Clone(source.Makes)
			sources = append(sources, source)
		}
	}
	return sources
}

// itself is a value that is a feature as it stands.
func itself(name string) Source { return Source{Name: name, Makes: []Derived{{name, same}}} }

func same(x float32) float32 { return x }

func over(unit float32) func(float32) float32 {
	return func(x float32) float32 { return x / unit }
}

func shareOf(full float32) func(float32) float32 {
	return func(x float32) float32 { return min(x/full, 1) }
}

// onCircle makes the sine and cosine of a value that repeats, so that the end of
// one period lies beside the start of the next.
func onCircle(name string, period float32) []Derived {
	angle := func(x float32) float64 {
		if x == period {
			return 0 // sin 2π is not quite 0
		}
		return 2 * math.Pi * float64(x) / float64(period)
	}
	return []Derived{
		{name + "_sin", func(x float32) float32 { return float32(math.Sin(angle(x))) }},
		{name + "_cos", func(x float32) float32 { return float32(math.Cos(angle(x))) }},
	}
}
