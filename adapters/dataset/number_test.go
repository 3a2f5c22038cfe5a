package dataset

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
)

func TestSpellingsOfNumbers(t *testing.T) {
	point, comma, unknown := notation{'.', true}, notation{',', true}, notation{}
	for _, c := range []struct {
		notation notation
		cell     string
		want     float64
	}{
		{point, "1,234", 1234}, {comma, "1,234", 1.234}, {point, "1.234", 1.234}, {comma, "1.234", 1234},
		{unknown, "0,125", 0.125}, {unknown, "1234.567", 1234.567}, {unknown, "12,5", 12.5}, {unknown, "1,5E-3", 0.0015},
		{unknown, "1,234,567", 1234567}, {unknown, "1.234.567,25", 1234567.25}, {unknown, "12,34,567.5", 1234567.5},
		{unknown, "1\u202f234,5", 1234.5}, {unknown, "1'234.50", 1234.5},
		{point, "(12.50)", -12.5}, {point, "12.50-", -12.5}, {point, "−3", -3}, {point, " +.5 ", 0.5}, {point, "5.", 5},
	} {
		if got, k := c.notation.parse([]byte(c.cell)); got != c.want || k != number {
			t.Errorf("%q with %+v: got %v of kind %d, want %v", c.cell, c.notation, got, k, c.want)
		}
	}
	for _, cell := range []string{
		"-", ".", "-.", "e5", "1e", "1e+-5", "--1", "-1-", "0x10", "1_000", "1.2.3", "1,23,4", "12 34", "1,234 567", "1.5x", "1\x002", "1,234,5",
	} {
		for _, n := range []notation{point, comma, unknown} {
			if got, k := n.parse([]byte(cell)); k != word {
				t.Errorf("%q with %+v: got the number %v", cell, n, got)
			}
		}
	}
}

// trickyNumber is often within a hair of the midpoint of two float32s, where a
// float64 that is off by one would narrow the wrong way.
func trickyNumber(random *rand.Rand) string {
	x := random.NormFloat64() * math.Pow10(random.IntN(24)-12)
	switch random.IntN(4) {
	case 0:
		return strconv.FormatFloat(x, 'g', -1, 64)
	case 1:
		return strconv.FormatFloat(x, 'f', random.IntN(34), 64)
	}
	midpoint := math.Float64frombits(math.Float64bits(float64(float32(x))) | 1<<28)
	exact := new(big.Float).SetPrec(200).SetFloat64(midpoint)
	nudge := big.NewFloat(midpoint * (random.Float64() - 0.5) * math.Pow(2, float64(random.IntN(10)-53)))
	return exact.Add(exact, nudge).Text('f', 10+random.IntN(20))
}

// Every path must refuse a cell or agree with strconv to the bit.
func TestNumbersAgreeWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	scanners := map[string]func([]float32, []byte, []span, int, byte) int{"chosen": scanDecimals, "plain Go": scanDecimalsGo}
	const trials = 50_000
	read := map[string]int{}
	for range trials {
		cell := []byte(trickyNumber(random))
		spoilt := random.IntN(10) == 0
		if spoilt {
			cell[random.IntN(len(cell))] = "/:.-x\x00\xb5"[random.IntN(7)]
		}
		want, err := strconv.ParseFloat(string(cell), 64)
		if got, k := (notation{mark: '.'}).parse(cell); !spoilt && (k != number || math.Float64bits(got) != math.Float64bits(want)) {
			t.Fatalf("%s: got %v, want %v", cell, got, want)
		}
		before := strings.Repeat("9.-", 20)[:random.IntN(60)]
		text := slices.Concat([]byte(before), cell)
		for name, scanner := range scanners {
			out := []float32{0, 7}
			if scanner(out[:1], text, []span{spanOf(len(before), len(text))}, 1, '.') == 0 {
				continue
			}
			if read[name]++; err != nil || math.Float32bits(out[0]) != math.Float32bits(fraud.Narrow(want)) || out[1] != 7 {
				t.Fatalf("%s, %q: got %v, want %v (%v)", name, cell, out, fraud.Narrow(want), err)
			}
		}
	}
	for name := range scanners {
		if read[name] < trials/4 {
			t.Errorf("%s read only %d of %d numbers", name, read[name], trials)
		}
	}
}

func TestFieldsAgreeWithPlainGo(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 5000 {
		text, rarity := make([]byte, random.IntN(400)), 1+random.IntN(80)
		for i := range text {
			if text[i] = byte(random.IntN(256)); random.IntN(rarity) == 0 {
				text[i] = ','
			}
		}
		end := random.IntN(len(text) + 1)
		from := random.IntN(end + 1)
		got, want := appendFields([]span{{1, 2}}, text, from, end, ','), appendFieldsGo([]span{{1, 2}}, text, from, end, ',')
		if !slices.Equal(got, want) {
			t.Fatalf("%q[%d:%d]: got %v, want %v", text, from, end, got, want)
		}
	}
}
