package gullnet

import (
	"fmt"

	"github.com/fraudd/fraudd/plugins/internal/classifier"
	"github.com/fraudd/fraudd/plugins/internal/objection"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// Settings are the plugin's config block. They matter only to training.
type Settings struct {
	Shape
	classifier.Recipe
}

// Shape says what a network is made of. Its widths count multivectors.
type Shape struct {
	// Signature is the square of each basis vector: [1, 1] is Cl(2,0), [-1, -1] the
	// quaternions and [1, 1, 1] Cl(3,0).
	Signature []int `json:"signature"`
	// Embedding is the width of the dense layer that turns the inputs into
	// multivectors. With 0 they are grouped as they come, and padded with zeros.
	Embedding int `json:"embedding"`
	// Layers is the kind of each hidden layer.
	Layers []Kind `json:"layers"`
	// Hidden is the width of each hidden layer.
	Hidden []int `json:"hidden"`
}

// Kind is what a hidden layer computes.
type Kind string

const (
	// Linear sums the geometric products of inputs and weights, and applies ReLU.
	Linear Kind = "linear"
	// Product is the geometric product of two such sums.
	Product Kind = "product"
)

func defaults() Settings {
	recipe := classifier.DefaultRecipe()
	recipe.WeightDecay = 1 // with less, it overfits a few hundred frauds sooner than a dense network
	return Settings{
		Shape{Signature: []int{-1, -1}, Embedding: 8, Layers: []Kind{Product, Linear}, Hidden: []int{4, 8}},
		recipe,
	}
}

const (
	maxVectors = 4
	maxLayers  = 4
	maxWidth   = 128
	// Each product squares the bound on its values, and with more the bound can pass float32.
	maxProducts = 2
)

// Validate returns every objection to the settings.
func (s Settings) Validate() sdk.SettingErrors {
	return append(s.validate(), s.Recipe.Validate()...)
}

func (s Shape) validate() sdk.SettingErrors {
	var o objection.List
	o.Check(len(s.Signature) >= 1 && len(s.Signature) <= maxVectors, "signature",
		"signature has %d basis vectors; give it from 1 to %d, such as [1, 1, 1] for Cl(3,0)", len(s.Signature), maxVectors)
	for i, square := range s.Signature {
		o.Check(square >= -1 && square <= 1, fmt.Sprintf("signature.%d", i),
			"signature holds %d; list the square of each basis vector as 1, -1 or 0, such as [1, 1, 1] for Cl(3,0)", square)
	}
	o.Check(s.Embedding >= 0 && s.Embedding <= maxWidth, "embedding",
		"embedding is %d; make it from 1 to %d, or 0 to group the inputs as they come", s.Embedding, maxWidth)
	o.Check(len(s.Layers) >= 1 && len(s.Layers) <= maxLayers, "layers", "layers has %d entries; give it from 1 to %d", len(s.Layers), maxLayers)
	products := 0
	for i, kind := range s.Layers {
		o.Check(kind == Linear || kind == Product, fmt.Sprintf("layers.%d", i), "layers holds %q; make it %q or %q", kind, Linear, Product)
		if kind == Product {
			products++
		}
	}
	o.Check(products <= maxProducts, "layers", "layers has %d products, whose values could overflow; keep at most %d", products, maxProducts)
	o.Check(len(s.Hidden) == len(s.Layers), "hidden", "hidden is %v and layers is %q; give hidden one width for each layer", s.Hidden, s.Layers)
	o.Hidden(s.Hidden, maxLayers, maxWidth)
	return sdk.SettingErrors(o)
}
