package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire/pluginv1"
)

// Augment has the plugin fill the order, and passes its progress to report.
func (c *Client) Augment(ctx context.Context, order fraud.Order, report func(fraud.Progress)) (fraud.Rows, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	stream, err := c.service.Augment(ctx, anySize)
	if err == nil {
		err = cmp.Or(sendOrder(order, stream.Send), stream.CloseSend())
	}
	if sendFailed(err) {
		return fraud.Rows{}, callError(ctx, err)
	}

	made := order.NewRows().Slice(0, 0)
	for made.N <= order.Count {
		response, err := stream.Recv()
		if errors.Is(err, io.EOF) && ctx.Err() == nil {
			break
		} else if err != nil {
			return fraud.Rows{}, callError(ctx, err)
		}
		if p := response.GetProgress(); p != nil {
			report(unpackProgress(p, len(order.Columns)))
		} else if made, err = appendRows(made, response.GetRows()); err != nil {
			return fraud.Rows{}, unusableRows(err)
		}
	}
	if err := order.Check(made); err != nil {
		return fraud.Rows{}, unusableRows(err)
	}
	return made, nil
}

func (s *server) Augment(stream pluginv1.PluginService_AugmentServer) error {
	order, err := receiveOrder(stream.Recv)
	if err != nil {
		return err
	}
	send := oneAtATime(stream.Send)
	made, err := s.handler.Augment(stream.Context(), order, func(p fraud.Progress) {
		// A failure to send ends the stream's context, which stops the augmenter.
		_ = send(&pluginv1.AugmentResponse{Part: &pluginv1.AugmentResponse_Progress{Progress: packProgress(p)}})
	})
	if err != nil {
		return err
	}
	if err := order.Check(made); err != nil {
		return unusableRows(err)
	}
	return sendRows(made, func(piece *pluginv1.Rows) error {
		return send(&pluginv1.AugmentResponse{Part: &pluginv1.AugmentResponse_Rows{Rows: piece}})
	})
}

func unusableRows(err error) error { return fmt.Errorf("the new rows are unusable: %w", err) }

func sendOrder(order fraud.Order, send func(*pluginv1.AugmentRequest) error) error {
	header := &pluginv1.OrderHeader{Columns: appendUTF8(nil, order.Columns), Count: uint64(order.Count), Seed: order.Seed}
	if err := send(&pluginv1.AugmentRequest{Part: &pluginv1.AugmentRequest_Header{Header: header}}); err != nil {
		return err
	}
	return sendRows(order.Frauds, func(piece *pluginv1.Rows) error {
		return send(&pluginv1.AugmentRequest{Part: &pluginv1.AugmentRequest_Frauds{Frauds: piece}})
	})
}

func sendRows(rows fraud.Rows, send func(*pluginv1.Rows) error) error {
	for from, to := range pieces(rows) {
		if err := send(packRows(new(pluginv1.Rows), rows.Slice(from, to))); err != nil {
			return err
		}
	}
	return nil
}

func receiveOrder(receive func() (*pluginv1.AugmentRequest, error)) (fraud.Order, error) {
	var order fraud.Order
	for {
		request, err := receive()
		if errors.Is(err, io.EOF) {
			return order, nil
		}
		switch part := request.GetPart().(type) {
		case *pluginv1.AugmentRequest_Header:
			h := part.Header
			order = fraud.Order{Columns: h.GetColumns(), Frauds: fraud.Rows{Width: len(h.GetColumns())}, Count: int(h.GetCount()), Seed: h.GetSeed()}
		case *pluginv1.AugmentRequest_Frauds:
			order.Frauds, err = appendRows(order.Frauds, part.Frauds)
		}
		if err != nil {
			return fraud.Order{}, err
		}
	}
}
