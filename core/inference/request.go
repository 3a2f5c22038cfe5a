package inference

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
)

// MaxTensors is the most inputs, and the most outputs, that a transport reads of a request.
const MaxTensors = 4096

// Errors that a transport may meet before it has read all of a request.
var (
	ErrTooManyTensors = fmt.Errorf("%w: it may name %d tensors; send the inputs as one matrix", scoring.ErrTooLarge, MaxTensors)
	ErrShape          = errors.New("its shape must be [rows] or [rows, columns], in whole numbers of 0 or more")
	ErrMode           = errors.New(`the parameter "mode" must be a string`)
)

// Request asks a model about some rows.
type Request struct {
	Mode string
	// Inputs is one matrix, or a column for each input that the request gives.
	Inputs []Input
	// Outputs names those that are wanted, or else all are.
	Outputs []string
}

// Infer scores a request's rows. Its errors are those of a [scoring.Batch], and it
// keeps nothing of the request.
func (m Model) Infer(ctx context.Context, request Request) (Answer, error) {
	wanted, err := choose(request.Outputs)
	if err != nil {
		return Answer{}, err
	}
	batch, err := m.service.Begin(scoring.Request{Scorer: m.Name(), Mode: request.Mode})
	if err != nil {
		return Answer{}, err
	}
	defer batch.Release()
	if err := m.fill(batch, request.Inputs); err != nil {
		return Answer{}, err
	}
	if err := batch.Score(ctx); err != nil {
		return Answer{}, err
	}
	return m.answer(batch, wanted), nil
}

// Fault names the tensor that an error is about.
func Fault(tensor string, err error) error { return fmt.Errorf("tensor %.80q: %w", tensor, err) }

// fill adds no row until each tensor is known to hold what its shape says.
func (m Model) fill(batch *scoring.Batch, inputs []Input) (err error) {
	if len(inputs) == 0 {
		return errors.New(`the request has no "inputs"; send one matrix, or a tensor for each input`)
	}
	fields := make([]*scoring.Field, 0, 64) // for most models, on the stack
	first := &inputs[0]
	for i := range inputs {
		in := &inputs[i]
		if err = in.checkHeader(); err == nil {
			fields, err = m.declare(batch, fields, in, len(inputs) == 1)
		}
		if err == nil {
			err = in.checkData(first)
		}
		if err != nil {
			return Fault(in.Name, err)
		}
	}
	for row := range first.Shape[0] {
		if err := batch.AddRow(); err != nil {
			return err
		}
		for i, field := range fields {
			in := &inputs[min(i, len(inputs)-1)] // a matrix has every field
			if err := in.Data.Next(batch, field); err != nil {
				return Fault(in.Name, fmt.Errorf("row %d: %w", row, err))
			}
		}
	}
	return nil
}

func (h *Header) checkHeader() error {
	switch {
	case h.Datatype.size() == 0:
		return fmt.Errorf("its datatype is %.80q; use FP32, FP64, INT8 to INT64, UINT8 to UINT64, BOOL or BYTES", h.Datatype)
	case len(h.Shape) == 0 || len(h.Shape) > 2 || slices.Min(h.Shape) < 0:
		return ErrShape
	case h.Shape[0] > scoring.MaxRows:
		return fmt.Errorf("%w: send at most %d rows at a time", scoring.ErrTooLarge, scoring.MaxRows)
	}
	return nil
}

func (h *Header) width() int64 {
	if len(h.Shape) == 1 {
		return 1
	}
	return h.Shape[1]
}

// declare appends the fields that a tensor's columns give. A matrix comes alone, and under any name but an input's.
func (m Model) declare(batch *scoring.Batch, fields []*scoring.Field, in *Input, alone bool) ([]*scoring.Field, error) {
	if in.width() == 1 {
		field, err := batch.Field(in.Name)
		if err == nil || !alone || len(m.scorer.Inputs()) > 1 {
			return append(fields, field), err
		}
	}
	columns := m.scorer.Inputs()
	if !alone || slices.ContainsFunc(columns, func(c fraud.Field) bool { return c.Name == in.Name }) {
		return nil, fmt.Errorf("its shape is %v; a tensor for one input must be [rows] or [rows, 1]", in.Shape)
	}
	if in.width() != int64(len(columns)) {
		return nil, fmt.Errorf("it has %d columns, but model %q has %d inputs, which its metadata lists", in.width(), m.Name(), len(columns))
	}
	for _, column := range columns {
		field, err := batch.Field(column.Name)
		if err != nil {
			return nil, err
		}
		fields = append(fields, field)
	}
	return fields, nil
}

// checkData is for a tensor whose rows and width are known to be in bounds.
func (in *Input) checkData(first *Input) error {
	if in.Shape[0] != first.Shape[0] {
		return fmt.Errorf("it has %d rows, but %.80q has %d", in.Shape[0], first.Name, first.Shape[0])
	}
	n, err := in.Data.Count(int(in.width()))
	if want := in.Shape[0] * in.width(); err == nil && int64(n) != want {
		return fmt.Errorf("its shape %v calls for %d values, but its %s data has %d", in.Shape, want, in.Datatype, n)
	}
	return err
}
