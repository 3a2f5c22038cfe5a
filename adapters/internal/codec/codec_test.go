package codec_test

import (
	"cmp"
	"math"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/fraudd/fraudd/adapters/internal/codec"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports/porttest"
)

func TestDecodingSkipsNewFieldsAndRefusesDamage(t *testing.T) {
	want := porttest.Records(3, 1)[0]
	want.Outcome.Evidence = nil
	value, encodeErr := new(codec.Encoder).Record(want)
	value = protowire.AppendString(protowire.AppendTag(value, 99, protowire.BytesType), "from a later release")
	got, err := codec.DecodeRecord(want.Position(), value)
	if err := cmp.Or(encodeErr, err, porttest.SameRecords([]*fraud.Record{got}, []*fraud.Record{want})); err != nil {
		t.Error(err)
	}
	if _, err = codec.DecodeRecord(want.Position(), value[:len(value)-1]); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a record that was cut gave %v", err)
	}
}

// FuzzDecodeRecord checks that memory is in proportion to the input, and that whatever is decoded
// comes back the same from being stored again.
func FuzzDecodeRecord(f *testing.F) {
	for _, r := range porttest.Records(0, 4) {
		value, err := new(codec.Encoder).Record(r)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value []byte) {
		var first *fraud.Record
		var err error
		if used := porttest.Allocated(func() { first, err = codec.DecodeRecord(fraud.Position{}, value) }); used > 1<<20+400*len(value) {
			t.Fatalf("%d bytes took %d", len(value), used)
		}
		if err == nil {
			value, err = new(codec.Encoder).Record(first)
		}
		if err != nil {
			return
		}
		for name, x := range first.Features {
			if math.IsNaN(float64(x)) { // protobuf's maps make a signalling one quiet
				first.Features[name] = math.Float32frombits(math.Float32bits(x) | 1<<22)
			}
		}
		second, err := codec.DecodeRecord(fraud.Position{}, value)
		if err := cmp.Or(err, porttest.SameRecords([]*fraud.Record{second}, []*fraud.Record{first})); err != nil {
			t.Fatal(err)
		}
	})
}
