// Package feature turns raw payments into model inputs. Features are declared as windows
// over earlier payments and as formulas, a [Set] compiles those that are wanted, and an
// [Engine] works them out. Training, backtests and serving share that engine.
//
// A window's value depends only on which payments and labels lie in it, and not on the order
// in which they came or on what has left it. So every route gives the same bits. The
// exceptions are seen and since_first, which look back further than history is kept.
package feature

import (
	"fmt"
	"slices"
	"time"
)

// Definition declares a feature: a formula if it has a Value, and else a window. Models
// store it, so its meaning never changes.
type Definition struct {
	Name string `json:"name"`
	// Value is a formula over a payment's fields and other features.
	Value string `json:"value,omitempty"`

	// Aggregate sums up the earlier payments that agree with this one in every part of By,
	// are younger than Window, and meet Where. Of, By and Where are formulas over fields.
	Aggregate string        `json:"aggregate,omitempty"`
	Of        string        `json:"of,omitempty"`
	By        []string      `json:"by,omitempty"`
	Where     string        `json:"where,omitempty"`
	Window    time.Duration `json:"window,omitempty"`

	// Input has training give the feature to the models.
	Input bool `json:"-"`
}

// Means reports whether d and other are the same feature.
func (d Definition) Means(other Definition) bool {
	return d.Value == other.Value && d.Aggregate == other.Aggregate && d.Of == other.Of &&
		slices.Equal(d.By, other.By) && d.Where == other.Where && d.Window == other.Window
}

// DefinitionError is a mistake in a definition.
type DefinitionError struct {
	Feature string
	// Attribute is where it lies, or "" for the definition as a whole.
	Attribute string
	Err       error
}

func (e *DefinitionError) Error() string {
	if e.Attribute == "" {
		return fmt.Sprintf("feature %q: %v", e.Feature, e.Err)
	}
	return fmt.Sprintf("feature %q: %s: %v", e.Feature, e.Attribute, e.Err)
}

// fault places an error at an attribute, unless it is nil or lies in another definition.
func (d Definition) fault(attribute string, err error) error {
	if _, placed := err.(*DefinitionError); placed || err == nil { //nolint:errorlint // formulas pass it on as it is
		return err
	}
	return &DefinitionError{d.Name, attribute, err}
}

// Check returns an error unless a feature block can have this definition's name.
func (d Definition) Check() error {
	if _, taken := fields[d.Name]; taken && d.Value != d.Name {
		return d.fault("", fmt.Errorf("a field has that name; choose another, or make the field an input with value = %q", d.Name))
	}
	return nil
}
