package codec

import (
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/fraudd/fraudd/adapters/internal/codec/storev1"
	"github.com/fraudd/fraudd/core/fraud"
)

// Encoder keeps its messages and its buffer from one record to the next, so a result is
// good only until the next call.
type Encoder struct {
	recordMessage   storev1.Record
	outcomeMessage  storev1.Outcome
	evidenceMessage storev1.Evidence
	buffer          []byte
}

// Record leaves out the position and the evidence.
func (e *Encoder) Record(r *fraud.Record) ([]byte, error) {
	if err := checkTimes(r); err != nil {
		return nil, err
	}
	m := &e.recordMessage
	*m = storev1.Record{
		Id: r.ID, Account: r.Account, Amount: r.Amount, Currency: r.Currency,
		Merchant: r.Merchant, Category: r.Category, Country: r.Country, HomeCountry: r.HomeCountry,
		Lat: r.Place.Lat, Lon: r.Place.Lon, PlaceKnown: r.Place.Known,
		CardPresent: uint32(r.CardPresent), Device: r.Device, AccountOpened: optionalTime(r.AccountOpened),
		Stamped: r.Stamped, Attributes: r.Attributes, Features: r.Features,
	}
	for _, label := range r.Labels {
		m.Labels = append(m.Labels, &storev1.Label{Class: string(label.Class), Time: optionalTime(label.Time), By: label.By, Key: label.Key})
	}
	if o := r.Outcome; o != nil {
		m.Outcome = &e.outcomeMessage
		*m.Outcome = storev1.Outcome{
			Decision: string(o.Decision), Rule: o.Rule, Probabilities: o.Probabilities,
			Stage: o.Stage, Degraded: o.Degraded, Missing: o.Missing, Challenger: o.Challenger,
		}
		for _, why := range o.Reasons {
			m.Outcome.Reasons = append(m.Outcome.Reasons, &storev1.Reason{
				Input: why.Input, Rule: why.Rule, Branch: why.Branch, Number: why.Number, Text: why.Text, Effect: why.Effect,
			})
		}
		for _, s := range o.Shadows {
			m.Outcome.Shadows = append(m.Outcome.Shadows, &storev1.Shadow{Name: s.Name, Decision: string(s.Decision), Score: s.Score, Rule: s.Rule})
		}
	}
	return e.marshal(m)
}

// Evidence refers to its edition, which may be nil, by id.
func (e *Encoder) Evidence(evidence *fraud.Evidence, edition *Edition) ([]byte, error) {
	e.evidenceMessage = storev1.Evidence{Numbers: evidence.Numbers, Texts: evidence.Texts}
	if edition != nil {
		e.evidenceMessage.Edition = &edition.ID
	}
	return e.marshal(&e.evidenceMessage)
}

func (e *Encoder) marshal(m proto.Message) (_ []byte, err error) {
	e.buffer, err = proto.MarshalOptions{}.MarshalAppend(e.buffer[:0], m)
	return e.buffer, err
}

func optionalTime(t time.Time) *int64 {
	if t.IsZero() {
		return nil
	}
	return new(t.UnixNano())
}

func checkTimes(r *fraud.Record) error {
	ok := storable(r.Time) && storable(r.Received) && (r.AccountOpened.IsZero() || storable(r.AccountOpened))
	for _, label := range r.Labels {
		ok = ok && (label.Time.IsZero() || storable(label.Time))
	}
	if !ok {
		return fmt.Errorf("payment %q has a time outside the years 1678 to 2261, which cannot be stored", r.ID)
	}
	return nil
}
