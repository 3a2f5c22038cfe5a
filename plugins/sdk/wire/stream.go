package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire/pluginv1"
)

var errLate = errors.New("the plugin did not answer within its timeout")

// stream is one Score call, which serves one batch after another. Its timer and
// messages are made once.
type stream struct {
	service pluginv1.PluginServiceClient
	life    context.Context
	// end is the only way to interrupt gRPC's blocking Send and Recv.
	end   context.CancelFunc
	timer *time.Timer
	// spent says that the stream has ended, or is about to.
	spent bool

	call     pluginv1.PluginService_ScoreClient // nil until the first batch
	request  pluginv1.ScoreRequest
	response pluginv1.ScoreResponse
}

func newStream(life context.Context, service pluginv1.PluginServiceClient) *stream {
	s := &stream{service: service}
	s.request.Rows = new(pluginv1.Rows)
	s.life, s.end = context.WithCancel(life)
	s.timer = time.AfterFunc(time.Hour, s.end)
	return s
}

// score exchanges rows for their scores, unless ctx or the timeout ends first.
func (s *stream) score(ctx context.Context, rows fraud.Rows, out fraud.Scores, timeout time.Duration) error {
	unwatch := func() bool { return true }
	if ctx.Done() != nil {
		unwatch = context.AfterFunc(ctx, s.end)
	}
	s.timer.Reset(timeout)
	err := s.exchange(rows)
	late, cancelled := !s.timer.Stop(), !unwatch()

	switch {
	case err == nil:
		err = s.unpack(out)
	case late && !cancelled:
		err = errLate
	default:
		err = callError(ctx, err)
	}
	if s.spent = err != nil || late || cancelled; s.spent {
		s.end()
	}
	return err
}

func (s *stream) exchange(rows fraud.Rows) (err error) {
	if s.call == nil {
		if s.call, err = s.service.Score(s.life); err != nil {
			return err
		}
	}
	s.request.Id++
	packRows(s.request.Rows, rows)
	err = s.call.Send(&s.request)
	s.request.Rows.Numbers = nil // they are the caller's
	if sendFailed(err) {
		return err
	}
	if err = s.call.RecvMsg(&s.response); errors.Is(err, io.EOF) {
		return errors.New("the plugin ended the stream without an answer")
	}
	return err
}

func (s *stream) unpack(out fraud.Scores) error {
	if got, want := s.response.GetId(), s.request.GetId(); got != want {
		return fmt.Errorf("the plugin answered request %d with the id %d; it must answer each once, with the same id", want, got)
	}
	got, want := s.response.GetProbabilities(), bytesOf(out.P)
	if len(got) != len(want) {
		return fmt.Errorf("the plugin answered with %d bytes, but %d rows of %d classes take %d, as float32",
			len(got), out.Len(), out.Classes, len(want))
	}
	copy(want, got)
	return nil
}
