package grpcapi

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/fraudd/fraudd/adapters/grpcapi/inferencev2"
	"github.com/fraudd/fraudd/core/buildinfo"
	"github.com/fraudd/fraudd/core/inference"
)

type inferenceService struct {
	inferencev2.UnimplementedGRPCInferenceServiceServer
	*Server
}

func (inferenceService) ServerLive(context.Context, *inferencev2.ServerLiveRequest) (*inferencev2.ServerLiveResponse, error) {
	return &inferencev2.ServerLiveResponse{Live: true}, nil
}

func (s inferenceService) ServerReady(context.Context, *inferencev2.ServerReadyRequest) (*inferencev2.ServerReadyResponse, error) {
	judge := s.service.Hold()
	defer judge.Release()
	return &inferencev2.ServerReadyResponse{Ready: s.Gate.Ready() == nil && judge.Ready() == nil}, nil
}

func (s inferenceService) ModelReady(_ context.Context, request *inferencev2.ModelReadyRequest) (*inferencev2.ModelReadyResponse, error) {
	judge := s.service.Hold()
	defer judge.Release()
	model, err := inference.Find(judge.Service, request.GetName(), request.GetVersion())
	return &inferencev2.ModelReadyResponse{Ready: err == nil && model.Ready()}, nil
}

func (inferenceService) ServerMetadata(context.Context, *inferencev2.ServerMetadataRequest) (*inferencev2.ServerMetadataResponse, error) {
	return &inferencev2.ServerMetadataResponse{Name: inference.Server, Version: buildinfo.Version(), Extensions: []string{inference.Extension}}, nil
}

func (s inferenceService) ModelMetadata(_ context.Context, request *inferencev2.ModelMetadataRequest) (*inferencev2.ModelMetadataResponse, error) {
	judge := s.service.Hold()
	defer judge.Release()
	model, err := inference.Find(judge.Service, request.GetName(), request.GetVersion())
	if err != nil {
		return nil, statusOf(err)
	}
	return &inferencev2.ModelMetadataResponse{
		Name: model.Name(), Versions: []string{inference.Version}, Platform: inference.Platform,
		Inputs: tensorMetadata(model.Inputs()), Outputs: tensorMetadata(model.Outputs()),
	}, nil
}

func tensorMetadata(headers []inference.Header) (tensors []*inferencev2.ModelMetadataResponse_TensorMetadata) {
	for _, h := range headers {
		tensors = append(tensors, &inferencev2.ModelMetadataResponse_TensorMetadata{Name: h.Name, Datatype: string(h.Datatype), Shape: h.Shape})
	}
	return tensors
}

func (s inferenceService) ModelInfer(ctx context.Context, message *inferencev2.ModelInferRequest) (*inferencev2.ModelInferResponse, error) {
	judge := s.service.Hold()
	defer judge.Release()
	model, err := inference.Find(judge.Service, message.GetModelName(), message.GetModelVersion())
	if err != nil {
		return nil, statusOf(err)
	}
	request, err := inferRequest(message)
	if err != nil {
		return nil, statusOf(err)
	}
	ctx, cancel := scoringTime(ctx)
	defer cancel()
	answer, err := model.Infer(ctx, request)
	if err != nil {
		return nil, statusOf(err)
	}
	response := inferResponse(answer, len(message.GetRawInputContents()) > 0)
	response.ModelName, response.ModelVersion, response.Id = model.Name(), inference.Version, message.GetId()
	return response, nil
}

func inferRequest(message *inferencev2.ModelInferRequest) (request inference.Request, _ error) {
	tensors, raw := message.GetInputs(), message.GetRawInputContents()
	if max(len(tensors), len(message.GetOutputs())) > inference.MaxTensors {
		return request, inference.ErrTooManyTensors
	}
	if len(raw) > 0 && len(raw) != len(tensors) {
		return request, fmt.Errorf("raw_input_contents has %d entries for %d inputs", len(raw), len(tensors))
	}
	if mode, given := message.GetParameters()["mode"]; given {
		text, ok := mode.GetParameterChoice().(*inferencev2.InferParameter_StringParam)
		if !ok {
			return request, inference.ErrMode
		}
		request.Mode = text.StringParam
	}
	request.Inputs = make([]inference.Input, len(tensors))
	for i, tensor := range tensors {
		in := &request.Inputs[i]
		in.Header = inference.Header{Name: tensor.GetName(), Datatype: inference.Datatype(tensor.GetDatatype()), Shape: tensor.GetShape()}
		switch {
		case len(raw) == 0:
			in.Data = tensorContents(in.Datatype, tensor.GetContents())
		case proto.Size(tensor.GetContents()) == 0:
			in.Data = inference.Packed(in.Datatype, raw[i])
		default:
			return request, inference.Fault(in.Name, errors.New("it has both contents and raw_input_contents; send one of them"))
		}
	}
	for _, output := range message.GetOutputs() {
		request.Outputs = append(request.Outputs, output.GetName())
	}
	return request, nil
}

func tensorContents(datatype inference.Datatype, c *inferencev2.InferTensorContents) inference.Data {
	switch datatype {
	case inference.Bool:
		return inference.List(c.GetBoolContents())
	case inference.Int8, inference.Int16, inference.Int32:
		return inference.List(c.GetIntContents())
	case inference.Int64:
		return inference.List(c.GetInt64Contents())
	case inference.Uint8, inference.Uint16, inference.Uint32:
		return inference.List(c.GetUintContents())
	case inference.Uint64:
		return inference.List(c.GetUint64Contents())
	case inference.FP32:
		return inference.List(c.GetFp32Contents())
	case inference.FP64:
		return inference.List(c.GetFp64Contents())
	}
	return inference.List(c.GetBytesContents())
}

func inferResponse(answer inference.Answer, raw bool) *inferencev2.ModelInferResponse {
	response := &inferencev2.ModelInferResponse{Parameters: make(map[string]*inferencev2.InferParameter)}
	for _, p := range answer.Parameters {
		response.Parameters[p.Name] = &inferencev2.InferParameter{ParameterChoice: &inferencev2.InferParameter_StringParam{StringParam: p.Value}}
	}
	for _, output := range answer.Outputs {
		tensor := &inferencev2.ModelInferResponse_InferOutputTensor{Name: output.Name, Datatype: string(output.Datatype), Shape: output.Shape}
		response.Outputs = append(response.Outputs, tensor)
		if raw {
			response.RawOutputContents = append(response.RawOutputContents, output.AppendPacked(nil))
			continue
		}
		tensor.Contents = &inferencev2.InferTensorContents{Fp32Contents: output.Numbers, BytesContents: make([][]byte, len(output.Texts))}
		for i, text := range output.Texts {
			tensor.Contents.BytesContents[i] = []byte(text)
		}
	}
	return response
}
