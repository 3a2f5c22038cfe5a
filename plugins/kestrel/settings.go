package kestrel

import (
	"github.com/fraudd/fraudd/plugins/internal/classifier"
	"github.com/fraudd/fraudd/plugins/internal/objection"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// Settings are the plugin's config block. They matter only to training.
type Settings struct {
	// Hidden is the width of each hidden layer. With none, the model is a logistic regression.
	Hidden []int `json:"hidden"`
	classifier.Recipe
}

func defaults() Settings { return Settings{Hidden: []int{32, 16}, Recipe: classifier.DefaultRecipe()} }

const (
	maxLayers = 8
	maxWidth  = 2048
)

// Validate returns every objection to the settings.
func (s Settings) Validate() sdk.SettingErrors {
	var o objection.List
	o.Hidden(s.Hidden, maxLayers, maxWidth)
	return append(sdk.SettingErrors(o), s.Recipe.Validate()...)
}
