package wire

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"

	"github.com/fraudd/fraudd/plugins/sdk/wire/pluginv1"
)

// scoreMessages returns requests and responses, both small and large.
func scoreMessages(random *rand.Rand) (messages []proto.Message) {
	for i := range 100 {
		matrix := make([]byte, random.IntN(1<<random.IntN(16)))
		for j := range matrix {
			matrix[j] = byte(random.Uint32())
		}
		rows := &pluginv1.Rows{Count: 1 + random.Uint32N(5000), Numbers: matrix}
		for range random.IntN(4) {
			rows.Texts = append(rows.Texts, strings.Repeat("é", random.IntN(3)*random.IntN(100)))
		}
		id := 1 + random.Uint64()>>(1+i%63)
		messages = append(messages, &pluginv1.ScoreRequest{Id: id, Rows: rows}, &pluginv1.ScoreResponse{Id: id, Probabilities: matrix})
	}
	return messages
}

func TestTheCodecWritesProtobufsBytes(t *testing.T) {
	for i, message := range scoreMessages(rand.New(rand.NewPCG(1, 1))) {
		want, _ := proto.Marshal(message)
		if got, err := newCodec().Marshal(message); err != nil || !bytes.Equal(got.Materialize(), want) {
			t.Fatalf("message %d has other bytes, or gave %v", i, err)
		}
	}
}

func TestTheCodecReadsAsProtobufDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	reused := []proto.Message{new(pluginv1.ScoreRequest), new(pluginv1.ScoreResponse)}
	for i, message := range scoreMessages(random) {
		plain, _ := proto.Marshal(message)
		for variant, data := range map[string][]byte{
			"plain":                 plain,
			"with an unknown field": append(slices.Clone(plain), 9<<3, 1),
			"with its id last":      append(slices.Clone(plain), byte(idTag), 7),
			"twice over":            slices.Concat(plain, plain),
			"cut short":             plain[:random.IntN(len(plain))],
		} {
			var frames mem.BufferSlice
			for frame := range slices.Chunk(data, 1+random.IntN(3000)) {
				frames = append(frames, mem.SliceBuffer(frame))
			}
			got, want := reused[i%2], message.ProtoReflect().New().Interface()
			got.ProtoReflect().SetUnknown(nil)
			gotErr, wantErr := newCodec().Unmarshal(frames, got), proto.Unmarshal(data, want)
			if (gotErr == nil) != (wantErr == nil) || wantErr == nil && !proto.Equal(got, want) {
				t.Fatalf("message %d, %s, is read otherwise: the errors are %v and %v", i, variant, gotErr, wantErr)
			}
		}
	}
}
