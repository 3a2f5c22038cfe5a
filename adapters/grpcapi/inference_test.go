package grpcapi_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/fraudd/fraudd/adapters/grpcapi/frauddv1"
	"github.com/fraudd/fraudd/adapters/grpcapi/inferencev2"
	"github.com/fraudd/fraudd/core/access"
	"github.com/fraudd/fraudd/core/inference"
)

func infer(t *testing.T, client inferencev2.GRPCInferenceServiceClient, text string) (*inferencev2.ModelInferResponse, error) {
	t.Helper()
	var request inferencev2.ModelInferRequest
	if err := prototext.Unmarshal([]byte(`model_name: "sum" `+text), &request); err != nil {
		t.Fatal(err)
	}
	return client.ModelInfer(t.Context(), &request)
}

func TestInferAnswersInKind(t *testing.T) {
	conn, _ := start(t)
	client := inferencev2.NewGRPCInferenceServiceClient(conn)
	const risk = `inputs {name: "risk" datatype: "FP32" shape: 1 contents {fp32_contents: 0.5}} `
	listed := `outputs {name: "score" datatype: "FP32" shape: 1 contents {fp32_contents: 1}} outputs {name: "stage" datatype: "BYTES" shape: 1 contents {bytes_contents: "sum"}}`
	cases := map[string]string{
		risk + `inputs {name: "country" datatype: "BYTES" shape: [1, 1] contents {bytes_contents: "XX"}}`:  listed,
		`inputs {name: "x" datatype: "BOOL" shape: [1, 3] contents {bool_contents: [true, false, false]}}`: listed,
		`inputs {name: "x" datatype: "UINT8" shape: [1, 3]} raw_input_contents: "\x01\x00\x00"`: `outputs {name: "score" datatype: "FP32" shape: 1} ` +
			`outputs {name: "stage" datatype: "BYTES" shape: 1} raw_output_contents: ["\x00\x00\x80\x3f", "\x03\x00\x00\x00sum"]`,
	}
	for datatype, list := range map[string]string{"INT16": "int", "INT64": "int64", "UINT32": "uint", "UINT64": "uint64", "FP64": "fp64"} {
		cases[risk+fmt.Sprintf(`inputs {name: "amount" datatype: %q shape: 1 contents {%s_contents: 600}}`, datatype, list)] = listed
	}
	for request, outputs := range cases {
		want := new(inferencev2.ModelInferResponse)
		const head = `model_name: "sum" model_version: "1" id: "a" parameters {key: "classes" value {string_param: "legitimate,fraudulent"}} `
		if err := prototext.Unmarshal([]byte(head+outputs), want); err != nil {
			t.Fatal(err)
		}
		got, err := infer(t, client, `id: "a" outputs {name: "score"} outputs {name: "stage"} `+request)
		if diff := cmp.Diff(want, got, protocmp.Transform()); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", request, err, diff)
		}
	}
}

func TestInferRefuses(t *testing.T) {
	conn, _ := start(t)
	client := inferencev2.NewGRPCInferenceServiceClient(conn)
	for _, c := range []struct {
		request string
		code    codes.Code
		want    string
	}{
		{`model_version: "2"`, codes.NotFound, `no version "2"`},
		{`parameters {key: "mode" value {string_param: "lax"}}`, codes.InvalidArgument, `"lax"`},
		{`parameters {key: "mode" value {int64_param: 1}}`, codes.InvalidArgument, `"mode" must be a string`},
		{`inputs {} inputs {} raw_input_contents: "x"`, codes.InvalidArgument, "1 entries for 2 inputs"},
		{`inputs {name: "x" contents {int_contents: 1}} raw_input_contents: "x"`, codes.InvalidArgument, `tensor "x": it has both`},
		{`inputs {name: "risk" datatype: "FP32" shape: 1 contents {fp64_contents: 1}}`, codes.InvalidArgument, "its FP32 data has 0"},
		{strings.Repeat("inputs {} ", inference.MaxTensors+1), codes.ResourceExhausted, "4096 tensors"},
	} {
		if _, err := infer(t, client, c.request); status.Code(err) != c.code || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.100s: got %v, want %v %s", c.request, err, c.code, c.want)
		}
	}
}

func TestInferenceWithADeadScorer(t *testing.T) {
	conn, scorer := start(t)
	client := inferencev2.NewGRPCInferenceServiceClient(conn)
	health := func() string {
		return fmt.Sprint(
			must(client.ServerLive(t.Context(), &inferencev2.ServerLiveRequest{})).GetLive(),
			must(client.ServerReady(t.Context(), &inferencev2.ServerReadyRequest{})).GetReady(),
			must(client.ModelReady(t.Context(), &inferencev2.ModelReadyRequest{Name: "sum"})).GetReady(),
			must(client.ModelReady(t.Context(), &inferencev2.ModelReadyRequest{Name: "other"})).GetReady(),
		)
	}
	before := health()
	scorer.Close()
	if after := health(); before != "true true true false" || after != "true false false false" {
		t.Errorf("health went from %s to %s", before, after)
	}
	_, err := infer(t, client, `inputs {name: "risk" datatype: "FP32" shape: 1 contents {fp32_contents: 0}}`)
	got := status.Convert(err)
	if diff := cmp.Diff([]any{&frauddv1.Failure{Decision: "review", Degraded: []string{"sum"}}}, got.Details(), protocmp.Transform()); got.Code() != codes.Unavailable || diff != "" {
		t.Errorf("got %v\n%s", err, diff)
	}
}

func TestInferenceIsNotReadyWhileDraining(t *testing.T) {
	server, _ := guarded(t, access.Rules{})
	client := inferencev2.NewGRPCInferenceServiceClient(connect(t, server))
	if server.Gate.Drain(); must(client.ServerReady(t.Context(), &inferencev2.ServerReadyRequest{})).GetReady() {
		t.Error("it is ready")
	}
}
