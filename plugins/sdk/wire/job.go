package wire

import (
	"errors"
	"io"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire/pluginv1"
)

func sendJob(job fraud.Job, send func(*pluginv1.TrainRequest) error) error {
	err := send(&pluginv1.TrainRequest{Part: &pluginv1.TrainRequest_Header{Header: &pluginv1.JobHeader{
		Layout:         packLayout(job.Layout),
		Seed:           job.Seed,
		LegitWeight:    job.LegitWeight,
		TrainRows:      uint64(job.Train.Rows.N),
		MadeRows:       uint64(job.MadeRows),
		ValidationRows: uint64(job.Validation.Rows.N),
	}}})
	if err != nil {
		return err
	}
	for from, to := range pieces(job.Train.Rows) {
		part := &pluginv1.TrainRequest_Train{Train: packExamples(job.Train, from, to)}
		if err := send(&pluginv1.TrainRequest{Part: part}); err != nil {
			return err
		}
	}
	for from, to := range pieces(job.Validation.Rows) {
		part := &pluginv1.TrainRequest_Validation{Validation: packExamples(job.Validation, from, to)}
		if err := send(&pluginv1.TrainRequest{Part: part}); err != nil {
			return err
		}
	}
	return nil
}

func receiveJob(receive func() (*pluginv1.TrainRequest, error)) (fraud.Job, error) {
	var job fraud.Job
	for {
		request, err := receive()
		if errors.Is(err, io.EOF) {
			return job, nil
		}
		switch part := request.GetPart().(type) {
		case *pluginv1.TrainRequest_Header:
			job = emptyJob(part.Header)
		case *pluginv1.TrainRequest_Train:
			err = appendExamples(&job.Train, part.Train)
		case *pluginv1.TrainRequest_Validation:
			err = appendExamples(&job.Validation, part.Validation)
		}
		if err != nil {
			return fraud.Job{}, err
		}
	}
}

// emptyJob has room for all its rows, which spares a large job being copied as it grows.
func emptyJob(header *pluginv1.JobHeader) fraud.Job {
	layout := unpackLayout(header.GetLayout())
	room := func(n uint64) fraud.Examples {
		return fraud.Examples{Rows: roomFor(int(n), layout), Labels: make([]int32, 0, n)}
	}
	return fraud.Job{
		Layout:      layout,
		Train:       room(header.GetTrainRows()),
		MadeRows:    int(header.GetMadeRows()),
		Validation:  room(header.GetValidationRows()),
		Seed:        header.GetSeed(),
		LegitWeight: header.GetLegitWeight(),
	}
}

func packExamples(examples fraud.Examples, from, to int) *pluginv1.Examples {
	return &pluginv1.Examples{
		Rows:   packRows(new(pluginv1.Rows), examples.Rows.Slice(from, to)),
		Labels: examples.Labels[from:to],
	}
}

func appendExamples(examples *fraud.Examples, packed *pluginv1.Examples) (err error) {
	examples.Labels = append(examples.Labels, packed.GetLabels()...)
	examples.Rows, err = appendRows(examples.Rows, packed.GetRows())
	return err
}
