package grpcapi

import (
	"context"
	"errors"

	"github.com/fraudd/fraudd/adapters/grpcapi/frauddv1"
	"github.com/fraudd/fraudd/core/deciding"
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
