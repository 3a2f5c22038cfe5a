package modelfile

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/scoring"
)

// example uses every field, and text that looks like the file's own.
func example() *scoring.Model {
	day := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	return &scoring.Model{
		Plugin: "acme", PluginVersion: "1.2", Settings: json.RawMessage(`{"checksum":"` + noChecksum + `"}`),
		Schema: scoring.Schema{
			Inputs:  []scoring.Input{{Name: `größe "x"`}, {Name: "country", Vocabulary: []string{"", "DE"}, Optional: true}},
			Unused:  []string{"label"},
			Classes: fraud.ThreeClasses(),
		},
		Tensors: []fraud.Tensor{
			{Name: "w", Shape: []int{2, 2}, Floats: []float32{1, -2, 3e-40, 4}},
			{Name: "b", Shape: []int{}, Floats: []float32{5}},
			{Name: "blob", Shape: []int{3}, Bytes: []byte{1, 2, 3}},
		},
		Parameters:  5,
		Calibration: scoring.Calibration{{Slope: 0.9, Intercept: -0.1}, {Slope: 1.1, Intercept: 1.0 / 3}},
		Thresholds:  policy.Unfitted(),
		Origin: scoring.Origin{
			Digest: "sha256:00", Seed: 1<<63 + 1, Split: [3]float64{0.7, 0.15, 0.15}, Refit: true, LegitWeight: 2.5,
			Log: &scoring.LogOrigin{Chosen: scoring.Period{From: day}, Learned: scoring.Period{From: day, Until: day.AddDate(0, 1, 0)}, Fields: []string{"device"}, LabelDelay: time.Hour},
		},
	}
}

func marshalExample(t testing.TB) []byte {
	t.Helper()
	file, err := Marshal(example())
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// Files in testdata were written by released versions, and are never rewritten.
func TestFilesReadBackWhole(t *testing.T) {
	released, err := os.ReadFile("testdata/version1.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string][]byte{"new": marshalExample(t), "version 1": released} {
		got, err := Unmarshal(name, file)
		if diff := cmp.Diff(example(), got); err != nil || diff != "" {
			t.Error(name, err, diff)
		}
	}
}

func TestEveryCutAndEveryChangedByteIsRefused(t *testing.T) {
	file := marshalExample(t)
	refused := func(damaged []byte, want string) {
		t.Helper()
		_, err := Unmarshal("m.safetensors", damaged)
		if err == nil || !strings.HasPrefix(err.Error(), "m.safetensors: ") || !strings.Contains(err.Error(), want) {
			t.Fatalf("got %v, want %q", err, want)
		}
	}
	for i := range file {
		refused(file[:i], "cut off: it ends at byte")
		changed := slices.Clone(file)
		changed[i] ^= 1
		refused(changed, "byte")
	}
	refused(append(slices.Clone(file), 0), "its tensor data")
	refused(bytes.Replace(file, []byte("0.9"), []byte("0.1"), 1), "altered: its header")
	refused([]byte("time,account,amount\n"), "not a safetensors file")
	refused([]byte("\x02\x00\x00\x00\x00\x00\x00\x00{}"), "not a fraudd model")
}

// resealed changes a file's header, and mends its checksum.
func resealed(file []byte, from, to string) []byte {
	header, data, _ := cut(file)
	metadata, _, _ := unmarshalHeader(header)
	header = swapChecksum(bytes.Replace(header, []byte(from), []byte(to), 1), metadata[keyChecksum], noChecksum)
	return slices.Concat(file[:lengthSize], swapChecksum(header, noChecksum, checksum(header)), data)
}

func TestASoundChecksumIsNotEnough(t *testing.T) {
	for want, change := range map[string][2]string{
		"upgrade fraudd":        {`"format_version":"1"`, `"format_version":"2"`},
		"does not multiply out": {`[2,2]`, `[2,3]`},
		`has type "F16"`:        {`F32`, `F16`},
		`mode "strict"`:         {`strict`, `strikt`},
		"is not positive":       {`0.9`, `-10`},
	} {
		if _, err := Unmarshal("m", resealed(marshalExample(t), change[0], change[1])); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAModelWithNaNIsNeverWritten(t *testing.T) {
	model := example()
	model.Tensors[0].Floats[2] = fraud.Missing()
	if _, err := Marshal(model); err == nil || err.Error() != `tensor "w": element 3 is NaN, not a finite number` {
		t.Errorf("got %v", err)
	}
}
