package porttest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

// Records returns n varied records, with ids and receipts numbered from first. Their times
// are out of order, often equal, and on both sides of 1970.
func Records(first, n int) []*fraud.Record {
	editions := []*fraud.Edition{
		{Numbers: []string{"x", "y", "z"}, Texts: []string{"t"}, Models: map[string]string{"a": "1f", "b": "2e"}},
		{Numbers: []string{"x", "y", "z"}, Texts: []string{"t"}, Models: map[string]string{"a": "3d"}},
	}
	accounts := []string{"a", "ab", "a\x00", "b\xff", "Zoë"}
	nan, minusZero := math.Float32frombits(0x7fc01234), math.Copysign(0, -1)
	records := make([]*fraud.Record, n)
	for k := range records {
		i := first + k
		random := rand.New(rand.NewPCG(5, uint64(i)))
		r := &fraud.Record{Received: time.Unix(1_800_000_000, int64(i)).UTC()}
		r.ID, r.Account, r.Amount = fmt.Sprint("p", i), accounts[random.IntN(len(accounts))], random.NormFloat64()
		r.Time = time.Unix(int64(random.IntN(40)-20), 1000*int64(random.IntN(2))).UTC()
		if i%4 > 0 {
			r.Outcome = &fraud.Outcome{Decision: fraud.Review}
		}
		if i%4 > 1 {
			r.Outcome.Probabilities, r.Outcome.Stage = []float32{0.25, 0.75}, "first"
			r.Outcome.Evidence = &fraud.Evidence{
				Edition: editions[random.IntN(2)], Numbers: []float32{nan, float32(minusZero), random.Float32()}, Texts: []string{""},
			}
		}
		if i%4 == 3 {
			r.Amount, r.Stamped, r.CardPresent = minusZero, true, fraud.Flag(1+random.IntN(2))
			r.Currency, r.Merchant, r.Category, r.Country, r.HomeCountry, r.Device = "EUR", "caf\xe9", "food", "FR", "DE", "d"
			r.Place = fraud.Place{Lat: 48.85, Lon: minusZero, Known: true}
			r.AccountOpened = time.Unix(int64(-random.IntN(2)), 0).UTC()
			r.Attributes, r.Features = map[string]string{"via": "app", "": ""}, map[string]float32{"f": nan, "g": 0}
			r.Labels = []fraud.Label{{Class: fraud.Fraudulent, Time: r.Received, Author: fraud.Author{By: "Zoë", Key: "desk"}}, {Class: fraud.Legitimate}}
			o := r.Outcome
			o.Rule, o.Probabilities, o.Degraded, o.Missing = "limit", []float32{0, 0.5, 0.5}, []string{"a", "b"}, []string{"y"}
			o.Reasons = []fraud.Reason{{Input: "x", Number: nan, Effect: -1}, {Rule: "r", Text: "x > 1"}, {Branch: "b", Number: 2}, {}}
			o.Challenger, o.Shadows = "next", []fraud.Shadow{{Name: "old", Decision: fraud.Legitimate, Score: 0.5, Rule: "r"}, {Name: "lost", Score: nan}}
		}
		records[k] = r
	}
	return records
}

// SameRecords compares to the bit, but takes an empty list or map for a nil one.
func SameRecords(got, want []*fraud.Record) error {
	if len(got) != len(want) {
		return fmt.Errorf("got %d records, want %d", len(got), len(want))
	}
	for i := range want {
		if got, want := spell(got[i]), spell(want[i]); got != want {
			return fmt.Errorf("record %d is\n%s\nwant\n%s", i, got, want)
		}
	}
	return nil
}

// spell prints all of a record, and then the bits of its floats, as all NaNs print alike.
func spell(r *fraud.Record) string {
	if r == nil {
		return "none"
	}
	flat, text := *r, ""
	var floats []float32
	if r.Outcome != nil {
		outcome := *r.Outcome
		floats = append(floats, outcome.Probabilities...)
		for _, reason := range outcome.Reasons {
			floats = append(floats, reason.Number, reason.Effect)
		}
		if e := outcome.Evidence; e != nil {
			text, floats = fmt.Sprintf("%+v %q", e.Edition, e.Texts), append(floats, e.Numbers...)
		}
		outcome.Evidence, flat.Outcome = nil, nil
		text = fmt.Sprintf("%+v %s", outcome, text)
	}
	bits := map[string]uint32{}
	for name, x := range r.Features {
		bits["."+name] = math.Float32bits(x)
	}
	for i, x := range floats {
		bits[fmt.Sprint(i)] = math.Float32bits(x)
	}
	return fmt.Sprintf("%+v %s %x", flat, text, bits)
}

// IDs returns the id of each record.
func IDs(records []*fraud.Record) []string {
	ids := make([]string, len(records))
	for i, r := range records {
		ids[i] = r.ID
	}
	return ids
}

func withoutEvidence(r *fraud.Record) *fraud.Record {
	bare := *r
	if r.Outcome != nil {
		bare.Outcome = new(*r.Outcome)
		bare.Outcome.Evidence = nil
	}
	return &bare
}

// Claims is like [Records], for payments with no outcome or labels.
func Claims(first, n int) []*fraud.Record {
	records := Records(first, n)
	for _, r := range records {
		r.Outcome, r.Labels = nil, nil
	}
	return records
}

// Reviews is like [Records], with more of them open reviews. Their losses are often equal, or 0.
func Reviews(first, n int) []*fraud.Record {
	records := Records(first, n)
	for k, r := range records {
		random := rand.New(rand.NewPCG(8, uint64(first+k)))
		r.Amount, r.Merchant = float64(random.IntN(41)-10), []string{"", "a", "m", "caf\xe9"}[random.IntN(4)]
		if r.Outcome == nil {
			continue
		}
		r.Outcome.Rule = []string{"", "a", "limit"}[random.IntN(3)]
		if random.IntN(2) == 0 {
			r.Labels = append(r.Labels, fraud.Label{Class: fraud.Review})
		}
		if random.IntN(8) == 0 {
			r.Outcome.Decision = fraud.Fraudulent
		}
	}
	return records
}
