package modelfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
)

// A safetensors file is the length of its header, as a little-endian uint64, the
// header in JSON, and then the tensors' bytes with no gaps.
const (
	lengthSize  = 8
	metadataKey = "__metadata__"
	typeFloat   = "F32"
	typeByte    = "U8"
)

// entry describes one tensor in the header.
type entry struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

// pack lays tensors end to end, numbers first so that they are aligned.
func pack(tensors []fraud.Tensor) (entries map[string]entry, data []byte, err error) {
	entries = make(map[string]entry, len(tensors))
	tensors = slices.Clone(tensors)
	slices.SortStableFunc(tensors, func(a, b fraud.Tensor) int { return min(len(a.Bytes), 1) - min(len(b.Bytes), 1) })
	for _, t := range tensors {
		if t.Name == metadataKey {
			return nil, nil, fmt.Errorf("the tensor name %q is taken", t.Name)
		}
		e, from := entry{Type: typeFloat, Shape: append([]int{}, t.Shape...)}, len(data)
		if t.Bytes != nil {
			e.Type, data = typeByte, append(data, t.Bytes...)
		} else if data, err = binary.Append(data, binary.LittleEndian, t.Floats); err != nil {
			return nil, nil, err
		}
		e.Offsets = [2]int{from, len(data)}
		entries[t.Name] = e
	}
	return entries, data, nil
}

// unpack reads the tensors in the order of their bytes.
func unpack(entries map[string]entry, data []byte) ([]fraud.Tensor, error) {
	names := slices.SortedFunc(maps.Keys(entries), func(a, b string) int {
		x, y := entries[a].Offsets, entries[b].Offsets
		return cmp.Or(slices.Compare(x[:], y[:]), cmp.Compare(a, b))
	})
	var tensors []fraud.Tensor
	end := 0
	for _, name := range names {
		e := entries[name]
		if e.Offsets[0] != end {
			return nil, fmt.Errorf("tensor %q does not start where the one before it ends", name)
		}
		t, err := e.tensor(name, data)
		if err != nil {
			return nil, err
		}
		tensors, end = append(tensors, t), e.Offsets[1]
	}
	return tensors, nil
}

func (e entry) tensor(name string, data []byte) (fraud.Tensor, error) {
	t := fraud.Tensor{Name: name, Shape: e.Shape}
	if e.Offsets[1] < e.Offsets[0] || e.Offsets[1] > len(data) {
		return t, fmt.Errorf("tensor %q lies outside the file", name)
	}
	switch raw := data[e.Offsets[0]:e.Offsets[1]]; e.Type {
	case typeByte:
		t.Bytes = raw
		return t, nil
	case typeFloat:
		t.Floats = make([]float32, len(raw)/4)
		_, err := binary.Decode(raw, binary.LittleEndian, t.Floats)
		return t, err
	}
	return t, fmt.Errorf("tensor %q has type %q; a model holds only %s and %s", name, e.Type, typeFloat, typeByte)
}

// marshalHeader pads the header with spaces, so that the data is aligned.
func marshalHeader(metadata map[string]string, entries map[string]entry) ([]byte, error) {
	fields := make(map[string]json.RawMessage, len(entries)+1)
	var err error
	if fields[metadataKey], err = json.Marshal(metadata); err != nil {
		return nil, err
	}
	for name, e := range entries {
		if fields[name], err = json.Marshal(e); err != nil {
			return nil, err
		}
	}
	header, err := json.Marshal(fields)
	return append(header, bytes.Repeat([]byte{' '}, -len(header)&7)...), err
}

func unmarshalHeader(header []byte) (metadata map[string]string, entries map[string]entry, err error) {
	var top struct {
		Metadata map[string]string `json:"__metadata__"`
	}
	if err := json.Unmarshal(header, &top); err != nil {
		return nil, nil, err
	}
	if err := json.Unmarshal(header, &entries); err != nil {
		return nil, nil, err
	}
	delete(entries, metadataKey)
	return top.Metadata, entries, nil
}

// cut divides a file into its header and its data.
func cut(file []byte) (header, data []byte, err error) {
	if len(file) <= lengthSize {
		return nil, nil, fmt.Errorf("the file is cut off: it ends at byte %d, before its header", len(file))
	}
	length, rest := binary.LittleEndian.Uint64(file), file[lengthSize:]
	if rest[0] != '{' {
		return nil, nil, fmt.Errorf("this is not a safetensors file: no header starts at byte %d", lengthSize)
	}
	if length > uint64(len(rest)) {
		return nil, nil, fmt.Errorf("the file is cut off: it ends at byte %d, inside a header of %d bytes", len(file), length)
	}
	return rest[:length], rest[length:], nil
}
