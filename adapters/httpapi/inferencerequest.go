package httpapi

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/fraudd/fraudd/core/inference"
)

// inferRequest decodes the body of an inference request, all but its tensors' values. Fields and
// parameters that it does not know are passed over, since clients add those of other servers.
type inferRequest struct {
	inference.Request
	id string
	// packAll asks for outputs in binary form, but for those whose entry in pack says otherwise.
	packAll bool
	pack    []jx.Raw

	decoder jx.Decoder
	// binary is what follows the JSON, and no tensor has yet claimed.
	binary []byte
}

var inferRequests = sync.Pool{New: func() any { return new(inferRequest) }}

func newInferRequest() *inferRequest { return inferRequests.Get().(*inferRequest) }

func (r *inferRequest) release() {
	clear(r.Inputs)
	*r = inferRequest{Request: inference.Request{Inputs: r.Inputs[:0]}}
	inferRequests.Put(r)
}

func (r *inferRequest) wantsPacked(output int) bool {
	if output < len(r.pack) && r.pack[output] != nil {
		return r.pack[output][0] == 't'
	}
	return r.packAll
}

func (r *inferRequest) decode(body []byte, jsonLength string) error {
	if jsonLength != "" {
		n, err := strconv.Atoi(jsonLength)
		if err != nil || n < 0 || n > len(body) {
			return fmt.Errorf("%s is %.80q; it must count the bytes of JSON that start the body's %d", jsonLengthHeader, jsonLength, len(body))
		}
		body, r.binary = body[:n], body[n:]
	}
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	r.decoder.ResetBytes(body)
	err := r.eachField("the body", r.decodeField)
	if err == nil && !errors.Is(r.decoder.Skip(), io.EOF) || err != nil && !jx.Valid(body) {
		return syntaxError(body)
	}
	if err == nil && len(r.binary) > 0 {
		return fmt.Errorf(`%d bytes follow the last tensor; check each "binary_data_size"`, len(r.binary))
	}
	return err
}

func (r *inferRequest) decodeField(key string) error {
	switch key {
	case "id":
		id, err := r.value(key, jx.String)
		if r.id = view(unquote(id)); !utf8.ValidString(r.id) {
			return errors.New(`"id" is not valid UTF-8`)
		}
		return err
	case "parameters":
		return r.eachField(`"parameters"`, r.decodeParameter)
	case "inputs":
		return r.eachItem(`"inputs"`, r.decodeInput)
	case "outputs":
		return r.eachItem(`"outputs"`, r.decodeOutput)
	}
	return r.decoder.Skip()
}

func (r *inferRequest) decodeParameter(key string) error {
	switch key {
	case "mode":
		mode, err := r.value(key, jx.String)
		r.Mode = view(unquote(mode))
		return err
	case "binary_data_output":
		all, err := r.value(key, jx.Bool)
		r.packAll = string(all) == "true"
		return err
	}
	return r.decoder.Skip()
}

func (r *inferRequest) decodeInput() error {
	if len(r.Inputs) == inference.MaxTensors {
		return inference.ErrTooManyTensors
	}
	var (
		in                         inference.Input
		name, datatype, data, size jx.Raw
	)
	err := r.eachField("it", func(key string) (err error) {
		switch key {
		case "name":
			name, err = r.value(key, jx.String)
		case "datatype":
			datatype, err = r.value(key, jx.String)
		case "shape":
			in.Shape, err = r.decodeShape()
		case "data":
			data, err = r.value(key, jx.Array)
		case "parameters":
			size, err = r.parameter("binary_data_size", jx.Number)
		default:
			err = r.decoder.Skip()
		}
		return err
	})
	in.Name, in.Datatype = view(unquote(name)), inference.Datatype(view(unquote(datatype)))
	if err == nil {
		in.Data, err = r.dataOf(in.Datatype, data, size)
	}
	switch {
	case err == nil:
		r.Inputs = append(r.Inputs, in)
		return nil
	case in.Name == "":
		return fmt.Errorf("inputs[%d]: %w", len(r.Inputs), err)
	}
	return inference.Fault(in.Name, err)
}

func (r *inferRequest) decodeShape() ([]int64, error) {
	shape := make([]int64, 0, 2)
	err := r.eachItem(`"shape"`, func() error {
		n, err := r.decoder.Int64()
		if err != nil || len(shape) == cap(shape) {
			return inference.ErrShape
		}
		shape = append(shape, n)
		return nil
	})
	return shape, err
}

func (r *inferRequest) dataOf(datatype inference.Datatype, data, size jx.Raw) (inference.Data, error) {
	if (data == nil) == (size == nil) {
		return nil, errors.New(`it must have either "data" or the parameter "binary_data_size"`)
	}
	if data != nil {
		return &jsonData{array: data}, nil
	}
	n, err := strconv.Atoi(view(size))
	if err != nil || n < 0 || n > len(r.binary) {
		return nil, fmt.Errorf(`its "binary_data_size" is %.80s, but %d bytes are left after the JSON, whose length %s gives`, view(size), len(r.binary), jsonLengthHeader)
	}
	data, r.binary = r.binary[:n], r.binary[n:]
	return inference.Packed(datatype, data), nil
}

func (r *inferRequest) decodeOutput() error {
	if len(r.Outputs) == inference.MaxTensors {
		return inference.ErrTooManyTensors
	}
	var name, pack jx.Raw
	err := r.eachField("it", func(key string) (err error) {
		switch key {
		case "name":
			name, err = r.value(key, jx.String)
		case "parameters":
			pack, err = r.parameter("binary_data", jx.Bool)
		default:
			err = r.decoder.Skip()
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("outputs[%d]: %w", len(r.Outputs), err)
	}
	r.Outputs, r.pack = append(r.Outputs, view(unquote(name))), append(r.pack, pack)
	return nil
}

// parameter reads a tensor's parameters, and returns the one of that name or nil.
func (r *inferRequest) parameter(name string, want jx.Type) (value jx.Raw, err error) {
	err = r.eachField(`"parameters"`, func(key string) (err error) {
		if key != name {
			return r.decoder.Skip()
		}
		value, err = r.value(key, want)
		return err
	})
	return value, err
}

func (r *inferRequest) value(key string, want jx.Type) (jx.Raw, error) {
	if got := r.decoder.Next(); got != want {
		return nil, fmt.Errorf("%q must be a JSON %v, not a JSON %v", key, want, got)
	}
	return r.decoder.Raw()
}

// eachField reads an object, in which null is as good as no field.
func (r *inferRequest) eachField(what string, read func(key string) error) error {
	fields, err := r.decoder.ObjIter()
	if err != nil {
		return fmt.Errorf("%s must be a JSON object", what)
	}
	for err == nil && fields.Next() {
		if r.decoder.Next() == jx.Null {
			err = r.decoder.Null()
		} else {
			err = read(view(fields.Key()))
		}
	}
	return cmp.Or(err, fields.Err())
}

func (r *inferRequest) eachItem(what string, read func() error) error {
	items, err := r.decoder.ArrIter()
	if err != nil {
		return fmt.Errorf("%s must be a JSON array", what)
	}
	for err == nil && items.Next() {
		err = read()
	}
	return cmp.Or(err, items.Err())
}
