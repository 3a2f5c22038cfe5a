package grpcapi

import (
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/fraudd/fraudd/adapters/grpcapi/frauddv1"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
)

func decisionOf(record *fraud.Record) *frauddv1.DecideResponse {
	d := &frauddv1.DecideResponse{Id: record.ID, Time: formatTime(record.Time)}
	if record.Outcome == nil {
		return d
	}
	r := resultOf(scoring.ResultOf(record.Outcome))
	if record.Outcome.Probabilities != nil {
		d.Score = &r.Score
	}
	d.Probabilities, d.Decision, d.Stage, d.Rule = r.Probabilities, r.Decision, r.Stage, r.Rule
	d.Reasons, d.Degraded, d.Missing, d.Challenger = r.Reasons, r.Degraded, record.Outcome.Missing, record.Outcome.Challenger
	return d
}

func recordOf(r *fraud.Record) *frauddv1.Record {
	record := &frauddv1.Record{Outcome: decisionOf(r), Payment: paymentOf(&r.Transaction)}
	for _, label := range r.Labels {
		record.Labels = append(record.Labels, &frauddv1.Label{Id: r.ID, Label: string(label.Class), Time: formatTime(label.Time), By: label.By, Key: label.Key})
	}
	if r.Outcome == nil {
		return record
	}
	for _, s := range r.Outcome.Shadows {
		shadow := &frauddv1.Shadow{Name: s.Name, Decision: string(s.Decision), Rule: s.Rule}
		if record.Shadows = append(record.Shadows, shadow); !fraud.IsMissing(s.Score) {
			shadow.Score = &s.Score
		}
	}
	evidence := r.Outcome.Evidence
	if evidence == nil {
		return record
	}
	record.Models, record.Features = evidence.Edition.Models, make(map[string]*structpb.Value)
	for i, feature := range evidence.Edition.Numbers {
		if record.Features[feature] = structpb.NewNullValue(); !fraud.IsMissing(evidence.Numbers[i]) {
			record.Features[feature] = structpb.NewNumberValue(float64(evidence.Numbers[i]))
		}
	}
	for i, feature := range evidence.Edition.Texts {
		record.Features[feature] = structpb.NewStringValue(evidence.Texts[i])
	}
	return record
}

func paymentOf(tx *fraud.Transaction) *frauddv1.DecideRequest {
	p := &frauddv1.DecideRequest{
		Id: tx.ID, Account: tx.Account, Amount: &tx.Amount, Time: formatTime(tx.Time), Currency: tx.Currency, Merchant: tx.Merchant,
		Category: tx.Category, Country: tx.Country, HomeCountry: tx.HomeCountry, Device: tx.Device,
		AccountOpened: formatTime(tx.AccountOpened), Attributes: tx.Attributes, Features: tx.Features,
	}
	if tx.Place.Known {
		p.Lat, p.Lon = &tx.Place.Lat, &tx.Place.Lon
	}
	if tx.CardPresent != fraud.Unknown {
		p.CardPresent = new(tx.CardPresent == fraud.Yes)
	}
	return p
}

func formatTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}

func resultOf(r scoring.Result, classes fraud.Classes) *frauddv1.Result {
	result := &frauddv1.Result{
		Score:         r.Score,
		Probabilities: make(map[string]float32, len(classes)),
		Decision:      string(r.Decision),
		Stage:         r.Stage,
		Degraded:      r.Degraded,
		Rule:          r.Rule,
	}
	for i, class := range classes {
		result.Probabilities[class] = r.Probabilities[i]
	}
	for _, reason := range r.Reasons {
		result.Reasons = append(result.Reasons, reasonOf(reason))
	}
	return result
}

func reasonOf(r fraud.Reason) *frauddv1.Reason {
	if r.Rule != "" {
		return &frauddv1.Reason{Rule: r.Rule, When: r.Text}
	}
	value := structpb.NewNumberValue(float64(r.Number))
	if fraud.IsMissing(r.Number) {
		value = structpb.NewStringValue(r.Text)
	}
	return &frauddv1.Reason{Input: r.Input, Branch: r.Branch, Value: value, Effect: r.Effect}
}
