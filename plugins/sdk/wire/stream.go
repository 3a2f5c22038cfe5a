package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"google.golang.org/grpc"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire/pluginv1"
)

// answerSlack is room for an answer's id, and for fields that the host does not know.
const answerSlack = 64 << 10

// stream is the lane that every plugin has: a Score call, which serves one batch after
// another and is made anew after a failure.
type stream struct {
	service pluginv1.PluginServiceClient
	life    context.Context

	call pluginv1.PluginService_ScoreClient // nil until the next batch
	// end is the only way to interrupt gRPC's blocking Send and Recv. The timer calls it.
	end      context.CancelFunc
	timer    *time.Timer
	request  pluginv1.ScoreRequest
	response pluginv1.ScoreResponse
}

func (s *stream) score(rows fraud.Rows, out fraud.Scores, limit time.Duration) (err error) {
	if s.call == nil {
		err = s.open(out.Classes, limit)
	} else {
		s.timer.Reset(limit)
	}
	if err == nil {
		err = s.exchange(rows)
	}

	late := !s.timer.Stop()
	switch {
	case err == nil:
		err = s.unpack(out)
	case s.life.Err() != nil:
		err = ErrGone
	case late:
		err = errLate
	default:
		err = callError(s.life, err)
	}
	if err != nil || late {
		s.end()
		s.call = nil
	}
	return err
}

// open starts the call, and its timer.
func (s *stream) open(classes int, limit time.Duration) (err error) {
	var ctx context.Context
	ctx, s.end = context.WithCancel(s.life)
	s.timer = time.AfterFunc(limit, s.end)
	s.request.Rows = new(pluginv1.Rows)
	s.call, err = s.service.Score(ctx, grpc.ForceCodecV2(newCodec()), grpc.MaxCallRecvMsgSize(pieceRows*classes*floatBytes+answerSlack))
	return err
}

func (s *stream) exchange(rows fraud.Rows) error {
	s.request.Id++
	packRows(s.request.Rows, rows)
	if err := s.call.Send(&s.request); sendFailed(err) {
		return err
	}
	err := s.call.RecvMsg(&s.response)
	if errors.Is(err, io.EOF) {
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
