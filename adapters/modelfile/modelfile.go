// Package modelfile stores a model as one safetensors file: the plugin's tensors,
// and all that the host knows in the metadata.
package modelfile

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/fraudd/fraudd/core/scoring"
)

// Extension ends the name of a model file.
const Extension = ".safetensors"

const (
	formatVersion = "1"

	keyFormat        = "format"
	keyFormatVersion = "format_version"
	// The tensors' checksum is in the header, and the header's is taken with its own
	// digits set to zero. So together they cover the file, and tell which part changed.
	keyTensorChecksum = "tensor_checksum"
	keyChecksum       = "checksum"
)

var noChecksum = strings.Repeat("0", 2*sha256.Size)

// Marshal returns a model's file. The same model always gives the same bytes.
func Marshal(model *scoring.Model) ([]byte, error) {
	if err := check(model); err != nil {
		return nil, err
	}
	entries, data, err := pack(model.Tensors)
	if err != nil {
		return nil, err
	}
	metadata, err := marshalMetadata(model)
	if err != nil {
		return nil, err
	}
	metadata[keyFormat], metadata[keyFormatVersion] = "fraudd", formatVersion
	metadata[keyTensorChecksum], metadata[keyChecksum] = checksum(data), noChecksum
	header, err := marshalHeader(metadata, entries)
	if err != nil {
		return nil, err
	}
	header = swapChecksum(header, noChecksum, checksum(header))
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, data), nil
}

// Unmarshal reads a model's file, and refuses one that is not exactly as written.
// Its errors start with name.
func Unmarshal(name string, file []byte) (*scoring.Model, error) {
	model, err := unmarshal(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return model, nil
}

func unmarshal(file []byte) (*scoring.Model, error) {
	const remedy = "copy the file again, or train a new model"
	header, data, err := cut(file)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, remedy)
	}
	start := lengthSize + len(header)
	altered := func(part string, from, to int) error {
		return fmt.Errorf("the file was altered: its %s, bytes %d to %d, fails its checksum; %s", part, from, to, remedy)
	}

	metadata, entries, err := unmarshalHeader(header)
	if err != nil {
		return nil, fmt.Errorf("the header, bytes %d to %d, is damaged (%w); %s", lengthSize, start, err, remedy)
	}
	sum := metadata[keyChecksum]
	switch {
	case metadata[keyFormat] != "fraudd" && sum == "":
		return nil, fmt.Errorf("this is not a fraudd model: its header, bytes %d to %d, lacks the metadata; fraudd train writes a model", lengthSize, start)
	case checksum(swapChecksum(header, sum, noChecksum)) != sum:
		return nil, altered("header", lengthSize, start)
	case metadata[keyFormatVersion] != formatVersion:
		return nil, fmt.Errorf("the model has format version %.20q, and this fraudd reads version %s; upgrade fraudd", metadata[keyFormatVersion], formatVersion)
	}
	for name, e := range entries {
		if e.Offsets[0] <= len(data) && len(data) < e.Offsets[1] {
			return nil, fmt.Errorf("the file is cut off: it ends at byte %d, inside tensor %q; %s", len(file), name, remedy)
		}
	}
	if checksum(data) != metadata[keyTensorChecksum] {
		return nil, altered("tensor data", start, len(file))
	}

	model, err := unmarshalMetadata(metadata)
	if err != nil {
		return nil, err
	}
	if err := checkInputs(model.Inputs); err != nil {
		return nil, err
	}
	if model.Tensors, err = unpack(entries, data); err != nil {
		return nil, err
	}
	return model, check(model)
}

func checksum(b []byte) string {
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:])
}

// swapChecksum changes the header's own checksum. Text that holds the same letters
// cannot be mistaken for it, since the quotes in text are escaped.
func swapChecksum(header []byte, from, to string) []byte {
	field := func(sum string) []byte { return fmt.Appendf(nil, "%q:%q", keyChecksum, sum) }
	return bytes.Replace(header, field(from), field(to), 1)
}
