package wire

import (
	"slices"
	"testing"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/fuzztest"
	"github.com/fraudd/fraudd/plugins/sdk/wire/pluginv1"
)

// The codec reads whatever protobuf reads, and alike, however the bytes are cut into frames.
func FuzzCodec(f *testing.F) {
	rows := fraud.Rows{N: 2, Width: 1, Numbers: []float32{1, 2}, TextWidth: 1, Texts: []string{"é", ""}}
	for _, seed := range []proto.Message{
		&pluginv1.ScoreRequest{Id: 300, Rows: packRows(new(pluginv1.Rows), rows)},
		&pluginv1.ScoreResponse{Id: 1, Probabilities: bytesOf(rows.Numbers)},
	} {
		data, _ := proto.Marshal(seed)
		f.Add(data, uint8(3))
	}
	f.Fuzz(func(t *testing.T, data []byte, frameSize uint8) {
		fuzztest.Budget(t, 1<<20+1000*len(data))
		var frames mem.BufferSlice
		for frame := range slices.Chunk(data, 1+int(frameSize)) {
			frames = append(frames, mem.SliceBuffer(frame))
		}
		request := new(pluginv1.ScoreRequest)
		for _, got := range []proto.Message{request, new(pluginv1.ScoreResponse)} {
			want := got.ProtoReflect().New().Interface()
			err := newCodec().Unmarshal(frames, got)
			if proto.Unmarshal(data, want) == nil && (err != nil || !proto.Equal(got, want)) {
				t.Errorf("got %v, want %v: %v", got, want, err)
			}
		}
		if rows, err := viewRows(request.GetRows(), 1, 1); err == nil && (len(rows.Numbers) != rows.N || len(rows.Texts) != rows.N) {
			t.Errorf("%d rows have %d numbers and %d texts", rows.N, len(rows.Numbers), len(rows.Texts))
		}
	})
}
