package grpcapi

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/fraudd/fraudd/adapters/grpcapi/frauddv1"
	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
)

func (s fraudService) Decide(_ context.Context, r *frauddv1.DecideRequest) (*frauddv1.DecideResponse, error) {
	if err := refuseUnknown("the payment", r); err != nil {
		return nil, err
	}
	record, err := s.service.Decide(&deciding.Payment{
		ID: r.Id, Account: r.Account, Amount: r.Amount, Time: r.Time, Currency: r.Currency, Merchant: r.Merchant, Category: r.Category,
		Country: r.Country, HomeCountry: r.HomeCountry, Lat: r.Lat, Lon: r.Lon, CardPresent: r.CardPresent, Device: r.Device,
		AccountOpened: r.AccountOpened, Attributes: r.Attributes, Features: r.Features, Explain: r.Explain,
	})
	if errors.Is(err, deciding.ErrUnavailable) {
		err = &scoring.Failure{Decision: s.service.OnFailure(), Err: err}
	}
	if err != nil {
		return nil, statusOf(err)
	}
	return decisionOf(record), nil
}

func (s fraudService) GetDecision(ctx context.Context, r *frauddv1.GetDecisionRequest) (*frauddv1.GetDecisionResponse, error) {
	if err := refuseUnknown("the request", r); err != nil {
		return nil, err
	}
	record, err := s.service.Get(ctx, r.GetId())
	if err != nil {
		return nil, statusOf(err)
	}
	return &frauddv1.GetDecisionResponse{Record: recordOf(record)}, nil
}

func (s fraudService) ListDecisions(ctx context.Context, r *frauddv1.ListDecisionsRequest) (*frauddv1.ListDecisionsResponse, error) {
	if err := refuseUnknown("the request", r); err != nil {
		return nil, err
	}
	page, next, err := s.service.List(ctx, deciding.Query{
		Account: r.Account, Decision: r.Decision, Rule: r.Rule, Label: r.Label, From: r.From, Until: r.Until, Limit: int(r.Limit), Cursor: r.Cursor,
	})
	if err != nil {
		return nil, statusOf(err)
	}
	response := &frauddv1.ListDecisionsResponse{Next: next}
	for _, record := range page {
		response.Decisions = append(response.Decisions, recordOf(record))
	}
	return response, nil
}

func (s fraudService) ListReviews(ctx context.Context, r *frauddv1.ListReviewsRequest) (*frauddv1.ListReviewsResponse, error) {
	if err := refuseUnknown("the request", r); err != nil {
		return nil, err
	}
	page, err := s.service.Reviews(ctx, deciding.ReviewQuery{
		Account: r.Account, Merchant: r.Merchant, Rule: r.Rule, MinAmount: r.MinAmount, From: r.From, Until: r.Until, Limit: int(r.Limit), Cursor: r.Cursor,
	})
	if err != nil {
		return nil, statusOf(err)
	}
	response := &frauddv1.ListReviewsResponse{Open: int64(page.Open), Next: page.Cursor}
	for _, record := range page.Records {
		response.Reviews = append(response.Reviews, &frauddv1.Review{Record: recordOf(record), ExpectedLoss: record.ExpectedLoss()})
	}
	return response, nil
}

func (s fraudService) Label(ctx context.Context, r *frauddv1.LabelRequest) (*frauddv1.LabelResponse, error) {
	if err := refuseUnknown("the request", r); err != nil {
		return nil, err
	}
	labels := make([]deciding.Labelling, len(r.GetLabels()))
	for i, label := range r.GetLabels() {
		if err := refuseUnknown("a label", label); err != nil {
			return nil, err
		} else if label.GetKey() != "" {
			return nil, statusOf(errors.New(`a label has a "key", which only the daemon fills in; say who gave it in "by"`))
		}
		labels[i] = deciding.Labelling{ID: label.GetId(), Label: label.GetLabel(), Time: label.GetTime(), By: label.GetBy()}
		if key := callerOf(ctx); key != nil {
			labels[i].Key = key.Name
		}
	}
	if err := s.service.Label(ctx, labels); err != nil {
		return nil, statusOf(err)
	}
	return &frauddv1.LabelResponse{Labelled: int32(len(labels))}, nil
}

// refuseUnknown keeps a newer client from believing that a field was heeded.
func refuseUnknown(what string, m proto.Message) error {
	if len(m.ProtoReflect().GetUnknown()) > 0 {
		return statusOf(errors.New(what + " has a field that this version of fraudd does not know"))
	}
	return nil
}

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
