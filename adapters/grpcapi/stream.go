package grpcapi

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/fraudd/fraudd/adapters/grpcapi/frauddv1"
	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/scoring"
)

const floatBytes = 4

func (s fraudService) ScoreStream(call frauddv1.FraudService_ScoreStreamServer) error {
	stream := &scoreStream{service: s.service, call: call}
	for {
		request, err := call.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = stream.answer(request)
		}
		if err != nil {
			return err
		}
	}
}

type scoreStream struct {
	service *deciding.Service
	call    frauddv1.FraudService_ScoreStreamServer
	// header is the latest that came.
	header *frauddv1.ScoreStreamHeader
	fields []*scoring.Field
}

func (s *scoreStream) answer(request *frauddv1.ScoreStreamRequest) error {
	if request.Header != nil {
		s.header = request.Header
	} else if s.header == nil {
		return statusOf(errors.New("the first request of a stream needs a header, with its columns"))
	}
	response, err := s.score(request)
	if err != nil {
		return statusOf(err)
	}
	return s.call.Send(response)
}

// score holds no judge while the answer is sent, since a client that does not read would hold up a reload.
func (s *scoreStream) score(request *frauddv1.ScoreStreamRequest) (*frauddv1.ScoreStreamResponse, error) {
	judge := s.service.Hold()
	defer judge.Release()
	batch, err := judge.Begin(scoring.Request{Scorer: s.header.Scorer, Mode: s.header.Mode})
	if err != nil {
		return nil, err
	}
	defer batch.Release()
	if err = s.fill(batch, request); err == nil {
		err = batch.Score(context.Background()) // the scorers' timeouts bound it
	}

	response := &frauddv1.ScoreStreamResponse{Id: request.Id}
	if request.Header != nil {
		response.Classes = batch.Classes()
	}
	if failure, failed := errors.AsType[*scoring.Failure](err); failed {
		response.Decisions, response.Degraded = slices.Repeat([]string{string(failure.Decision)}, batch.Len()), failure.Degraded
	} else if err != nil {
		return nil, fmt.Errorf("request %d: %w", request.Id, err)
	} else {
		pack(response, batch)
	}
	return response, nil
}

func (s *scoreStream) fill(batch *scoring.Batch, request *frauddv1.ScoreStreamRequest) error {
	s.fields = s.fields[:0]
	for _, columns := range [...][]string{s.header.NumberColumns, s.header.TextColumns} {
		for _, column := range columns {
			field, err := batch.Field(column)
			if err != nil {
				return fmt.Errorf("header: %w", err)
			}
			s.fields = append(s.fields, field)
		}
	}
	numbers, texts := request.Numbers, request.Texts
	ofNumbers, ofTexts := s.fields[:len(s.header.NumberColumns)], s.fields[len(s.header.NumberColumns):]
	n := max(len(numbers)/max(floatBytes*len(ofNumbers), 1), len(texts)/max(len(ofTexts), 1))
	if len(numbers) != n*floatBytes*len(ofNumbers) || len(texts) != n*len(ofTexts) {
		return fmt.Errorf("%d bytes and %d texts are not whole rows of %d float32s and %d texts", len(numbers), len(texts), len(ofNumbers), len(ofTexts))
	}
	for row := range n {
		err := batch.AddRow()
		for j := 0; j < len(ofNumbers) && err == nil; j, numbers = j+1, numbers[floatBytes:] {
			err = batch.SetNumber(ofNumbers[j], float64(math.Float32frombits(binary.LittleEndian.Uint32(numbers))))
		}
		for j := 0; j < len(ofTexts) && err == nil; j, texts = j+1, texts[1:] {
			if texts[0] != "" {
				err = batch.SetText(ofTexts[j], []byte(texts[0]))
			}
		}
		if err != nil {
			return fmt.Errorf("row %d: %w", row+1, err)
		}
	}
	return nil
}

func pack(response *frauddv1.ScoreStreamResponse, batch *scoring.Batch) {
	n := batch.Len()
	response.Probabilities = make([]byte, 0, n*len(batch.Classes())*floatBytes)
	response.Decisions, response.Stages = make([]string, n), make([]string, n)
	for i := range n {
		r := batch.Result(i)
		for _, p := range r.Probabilities {
			response.Probabilities = binary.LittleEndian.AppendUint32(response.Probabilities, math.Float32bits(p))
		}
		if response.Decisions[i], response.Stages[i] = string(r.Decision), r.Stage; r.Rule != "" {
			if response.Rules == nil {
				response.Rules = make([]string, n)
			}
			response.Rules[i] = r.Rule
		}
		response.Degraded = union(response.Degraded, r.Degraded)
	}
	response.Missing = batch.MissingIn(0, n)
}

func union(all, more []string) []string {
	for _, name := range more {
		if !slices.Contains(all, name) {
			all = append(all, name)
		}
	}
	return all
}
