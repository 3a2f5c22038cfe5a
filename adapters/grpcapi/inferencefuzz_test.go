package grpcapi

import (
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/fraudd/fraudd/adapters/grpcapi/inferencev2"
	"github.com/fraudd/fraudd/core/fuzztest"
	"github.com/fraudd/fraudd/core/inference"
	"github.com/fraudd/fraudd/core/scoring/scoringtest"
)

func FuzzInferRequest(f *testing.F) {
	for _, text := range []string{
		`inputs {name: "x" datatype: "FP32" shape: [2, 3] contents {fp32_contents: [1, 2, 3, 4, 5, 6]}} outputs {name: "missing"}`,
		`inputs {name: "x" datatype: "INT64" shape: [100000, 3] contents {int64_contents: 1}} parameters {key: "mode" value {string_param: "strict"}}`,
		`inputs {name: "risk" datatype: "UINT8" shape: 1} inputs {name: "country" datatype: "BYTES" shape: [1, 1]} raw_input_contents: ["a", "\x02\x00\x00\x00XX"]`,
	} {
		var message inferencev2.ModelInferRequest
		if err := prototext.Unmarshal([]byte(text), &message); err != nil {
			f.Fatal(err)
		}
		wire, err := proto.Marshal(&message)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(wire)
	}
	service, _ := scoringtest.Service()
	model, err := inference.Find(service, "sum", "")
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, wire []byte) {
		fuzztest.Budget(t, 1<<20+1024*len(wire))
		var message inferencev2.ModelInferRequest
		if proto.Unmarshal(wire, &message) != nil {
			return
		}
		request, err := inferRequest(&message)
		if err != nil {
			return
		}
		answer, err := model.Infer(t.Context(), request)
		if err != nil {
			return
		}
		response := inferResponse(answer, len(message.GetRawInputContents()) > 0)
		if response.GetOutputs()[0].GetShape()[0] != message.GetInputs()[0].GetShape()[0] {
			t.Errorf("%v got %v", &message, response)
		}
	})
}
