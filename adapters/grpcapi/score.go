package grpcapi

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/fraudd/fraudd/adapters/grpcapi/frauddv1"
	"github.com/fraudd/fraudd/core/scoring"
)

func (s fraudService) Score(ctx context.Context, request *frauddv1.ScoreRequest) (*frauddv1.ScoreResponse, error) {
	judge := s.service.Hold()
	defer judge.Release()
	batch, err := judge.Begin(scoring.Request{Scorer: request.GetScorer(), Mode: request.GetMode(), Explain: request.GetExplain()})
	if err != nil {
		return nil, statusOf(err)
	}
	defer batch.Release()
	if err := fill(batch, request); err != nil {
		return nil, statusOf(err)
	}
	ctx, cancel := scoringTime(ctx)
	defer cancel()
	if err := batch.Score(ctx); err != nil {
		return nil, statusOf(err)
	}
	response := &frauddv1.ScoreResponse{Results: make([]*frauddv1.Result, batch.Len())}
	for i := range response.Results {
		response.Results[i] = resultOf(batch.Result(i), batch.Classes())
		response.Results[i].Missing = batch.Missing(i)
	}
	return response, nil
}

// scoringTime ends before a call's deadline, so that a caller whose time runs out on a stage still gets a decision.
func scoringTime(call context.Context) (context.Context, context.CancelFunc) {
	if deadline, ok := call.Deadline(); ok {
		return context.WithDeadline(call, deadline.Add(-time.Until(deadline)/10))
	}
	return context.Background(), func() {} // the scorers' timeouts bound it, and the hop then needs no goroutine
}

func fill(batch *scoring.Batch, request *frauddv1.ScoreRequest) error {
	single := len(request.GetFeatures()) > 0
	if several := len(request.GetColumns())+len(request.GetRows()) > 0; single == several {
		return errors.New("send features for one row, or columns and rows for several")
	}
	if single {
		return fillFeatures(batch, request.GetFeatures())
	}
	var fields []*scoring.Field
	for _, column := range request.GetColumns() {
		field, err := batch.Field(column)
		if err != nil {
			return fmt.Errorf("columns: %w", err)
		}
		fields = append(fields, field)
	}
	for i, row := range request.GetRows() {
		if err := batch.AddRow(); err != nil {
			return err
		}
		if err := fillRow(batch, fields, row.GetValues()); err != nil {
			return fmt.Errorf("rows[%d]: %w", i, err)
		}
	}
	return nil
}

func fillFeatures(batch *scoring.Batch, features map[string]*structpb.Value) error {
	if err := batch.AddRow(); err != nil {
		return err
	}
	for name, value := range features {
		field, err := batch.Field(name)
		if err == nil {
			err = set(batch, field, value)
		}
		if err != nil {
			return fmt.Errorf("features: %w", err)
		}
	}
	return nil
}

func fillRow(batch *scoring.Batch, fields []*scoring.Field, values []*structpb.Value) error {
	if len(values) != len(fields) {
		return fmt.Errorf("%d values for %d columns", len(values), len(fields))
	}
	for i, value := range values {
		if err := set(batch, fields[i], value); err != nil {
			return err
		}
	}
	return nil
}

func set(batch *scoring.Batch, field *scoring.Field, value *structpb.Value) error {
	switch kind := value.GetKind().(type) {
	case *structpb.Value_NumberValue:
		return batch.SetNumber(field, kind.NumberValue)
	case *structpb.Value_StringValue:
		return batch.SetText(field, []byte(kind.StringValue))
	case *structpb.Value_BoolValue:
		return batch.SetText(field, strconv.AppendBool(nil, kind.BoolValue))
	case *structpb.Value_NullValue, nil:
		return nil
	}
	return fmt.Errorf("%q must be a single value, not a list or a struct", field.Name)
}
