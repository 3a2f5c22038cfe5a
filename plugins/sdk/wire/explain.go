package wire

import (
	"context"
	"errors"
	"fmt"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire/pluginv1"
)

// Explain fills out with the plugin's remarks, if it makes any. A large batch goes
// in pieces, each with the whole timeout.
func (s *Scorer) Explain(ctx context.Context, rows fraud.Rows, out []fraud.Remarks) error {
	if !s.enter() {
		return ErrClosed
	}
	defer s.calls.Done()

	if !s.explains {
		return ctx.Err()
	}
	if err := s.batcher.ready(); err != nil {
		return s.inWords(err)
	}
	for from, to := range pieces(rows) {
		if err := s.explainPiece(ctx, rows.Slice(from, to), out[from:to]); err != nil {
			return s.inWords(err)
		}
	}
	return nil
}

func (s *Scorer) explainPiece(ctx context.Context, rows fraud.Rows, out []fraud.Remarks) error {
	bounded, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()

	response, err := s.service.Explain(bounded, &pluginv1.ExplainRequest{Rows: packRows(new(pluginv1.Rows), rows)})
	if err != nil {
		if err = callError(bounded, err); errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			return errLate
		}
		return err
	}
	if n := len(response.GetRemarks()); n != rows.N {
		return fmt.Errorf("the plugin gave remarks on %d rows, not %d", n, rows.N)
	}
	for i, packed := range response.GetRemarks() {
		out[i] = unpackRemarks(packed)
		if err := out[i].Check(s.rules); err != nil {
			return fmt.Errorf("the plugin's remarks are unusable: %w", err)
		}
	}
	return nil
}

func (s *server) Explain(ctx context.Context, request *pluginv1.ExplainRequest) (*pluginv1.ExplainResponse, error) {
	layout := s.layout.Load()
	if layout == nil {
		return nil, errNotLoaded
	}
	rows, err := appendRows(roomFor(0, *layout), request.GetRows())
	if err != nil {
		return nil, err
	}
	out := make([]fraud.Remarks, rows.N)
	if err := s.handler.Explain(ctx, rows, out); err != nil {
		return nil, err
	}
	response := &pluginv1.ExplainResponse{Remarks: make([]*pluginv1.Remarks, rows.N)}
	for i, remarks := range out {
		response.Remarks[i] = packRemarks(remarks)
	}
	return response, nil
}

func packRemarks(remarks fraud.Remarks) *pluginv1.Remarks {
	packed := new(pluginv1.Remarks)
	for _, rule := range remarks.Fired {
		packed.Fired = append(packed.Fired, uint32(rule))
	}
	for _, branch := range remarks.Branches {
		packed.Branches = append(packed.Branches, &pluginv1.Branch{Name: validUTF8(branch.Name), Value: branch.Value})
	}
	return packed
}

func unpackRemarks(packed *pluginv1.Remarks) (remarks fraud.Remarks) {
	for _, rule := range packed.GetFired() {
		remarks.Fired = append(remarks.Fired, int(rule))
	}
	for _, branch := range packed.GetBranches() {
		remarks.Branches = append(remarks.Branches, fraud.Branch{Name: branch.GetName(), Value: branch.GetValue()})
	}
	return remarks
}
