package wire

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire/pluginv1"
)

func sendFit(fit fraud.Fit, send func(*pluginv1.FitPart) error) error {
	header := &pluginv1.FitHeader{Layout: packLayout(fit.Layout), Parameters: uint64(fit.Parameters), Rules: packRules(fit.Rules)}
	if err := send(&pluginv1.FitPart{Part: &pluginv1.FitPart_Header{Header: header}}); err != nil {
		return err
	}
	for _, tensor := range fit.Tensors {
		header, data := packTensor(tensor)
		if err := send(&pluginv1.FitPart{Part: &pluginv1.FitPart_Tensor{Tensor: header}}); err != nil {
			return err
		}
		for piece := range slices.Chunk(data, pieceBytes) {
			if err := send(&pluginv1.FitPart{Part: &pluginv1.FitPart_Data{Data: piece}}); err != nil {
				return err
			}
		}
	}
	return nil
}

func packTensor(tensor fraud.Tensor) (*pluginv1.TensorHeader, []byte) {
	header := &pluginv1.TensorHeader{Name: tensor.Name, Type: pluginv1.ElementType_ELEMENT_TYPE_BYTE}
	for _, n := range tensor.Shape {
		header.Shape = append(header.Shape, uint64(n))
	}
	if tensor.Bytes != nil {
		return header, tensor.Bytes
	}
	header.Type = pluginv1.ElementType_ELEMENT_TYPE_FLOAT32
	return header, bytesOf(tensor.Floats)
}

// fitParts gathers the parts of a fit as they arrive.
type fitParts struct {
	header  *pluginv1.FitHeader
	tensors []packedTensor
}

type packedTensor struct {
	header *pluginv1.TensorHeader
	data   []byte
}

func (f *fitParts) add(part *pluginv1.FitPart) error {
	switch part := part.GetPart().(type) {
	case *pluginv1.FitPart_Header:
		f.header = part.Header
	case *pluginv1.FitPart_Tensor:
		f.tensors = append(f.tensors, packedTensor{header: part.Tensor, data: []byte{}})
	case *pluginv1.FitPart_Data:
		if len(f.tensors) == 0 {
			return errors.New("data came before any tensor's header")
		}
		last := &f.tensors[len(f.tensors)-1]
		last.data = append(last.data, part.Data...)
	}
	return nil
}

// fit returns the whole, if it is sound.
func (f *fitParts) fit() (fraud.Fit, error) {
	if f.header == nil {
		return fraud.Fit{}, errors.New("no header came")
	}
	fit := fraud.Fit{Layout: unpackLayout(f.header.GetLayout()), Parameters: int(f.header.GetParameters()), Rules: unpackRules(f.header.GetRules())}
	if fit.Parameters < 0 {
		return fraud.Fit{}, fmt.Errorf("it counts %d parameters", fit.Parameters)
	}
	for _, packed := range f.tensors {
		tensor, err := packed.unpack()
		if err != nil {
			return fraud.Fit{}, fmt.Errorf("tensor %q: %w", tensor.Name, err)
		}
		fit.Tensors = append(fit.Tensors, tensor)
	}
	return fit, fit.Check()
}

func (p packedTensor) unpack() (fraud.Tensor, error) {
	tensor := fraud.Tensor{Name: p.header.GetName()}
	for _, n := range p.header.GetShape() {
		tensor.Shape = append(tensor.Shape, int(n))
	}
	switch p.header.GetType() {
	case pluginv1.ElementType_ELEMENT_TYPE_BYTE:
		tensor.Bytes = p.data
	case pluginv1.ElementType_ELEMENT_TYPE_FLOAT32:
		if len(p.data)%floatBytes != 0 {
			return tensor, fmt.Errorf("%d bytes are not a whole number of float32", len(p.data))
		}
		tensor.Floats = append([]float32{}, floatsOf(p.data)...)
	default:
		return tensor, errors.New("its type is neither float32 nor byte")
	}
	return tensor, nil
}
