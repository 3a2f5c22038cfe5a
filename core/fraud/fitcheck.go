package fraud

import (
	"errors"
	"fmt"
	"slices"
)

// Equal reports whether both layouts name the same columns in the same order.
func (l Layout) Equal(other Layout) bool {
	return slices.Equal(l.Numbers, other.Numbers) && slices.Equal(l.Texts, other.Texts) && slices.Equal(l.Classes, other.Classes)
}

// Check returns an error unless there are classes to tell apart, and every column
// has a name of its own.
func (l Layout) Check() error {
	if len(l.Classes) < 2 {
		return fmt.Errorf("its classes are %q, but it needs at least two", l.Classes)
	}
	return errors.Join(checkNames("number", l.Numbers), checkNames("text", l.Texts), checkNames("class", l.Classes))
}

// Check returns an error unless every tensor has a name of its own, fills its
// shape and holds only finite numbers, and any rules suit the layout.
func (f Fit) Check() error {
	if f.Rules != nil {
		if err := f.Rules.check(f.Layout); err != nil {
			return err
		}
	}
	names := make([]string, len(f.Tensors))
	for i, tensor := range f.Tensors {
		if err := tensor.check(); err != nil {
			return fmt.Errorf("tensor %q: %w", tensor.Name, err)
		}
		names[i] = tensor.Name
	}
	return checkNames("tensor", names)
}

func (t Tensor) check() error {
	if t.Floats != nil && t.Bytes != nil {
		return errors.New("it holds both numbers and bytes; make two tensors of it")
	}
	size := 1.0 // as a float, the product cannot wrap round
	for _, n := range t.Shape {
		if n < 0 {
			return fmt.Errorf("its shape %v has a negative length", t.Shape)
		}
		size *= float64(n)
	}
	if n := len(t.Floats) + len(t.Bytes); float64(n) != size {
		return fmt.Errorf("its shape %v does not multiply out to its %d elements", t.Shape, n)
	}
	for i, x := range t.Floats {
		if !IsFinite(x) {
			return fmt.Errorf("element %d is %v, not a finite number", i+1, x)
		}
	}
	return nil
}

func checkNames(kind string, names []string) error {
	seen := make(map[string]bool, len(names))
	for i, name := range names {
		if name == "" {
			return fmt.Errorf("%s %d has no name", kind, i+1)
		}
		if seen[name] {
			return fmt.Errorf("%s %q is named twice", kind, name)
		}
		seen[name] = true
	}
	return nil
}
