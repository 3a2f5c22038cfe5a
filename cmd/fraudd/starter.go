package main

import (
	"embed"

	"github.com/fraudd/fraudd/adapters/modelfile"
	"github.com/fraudd/fraudd/core/scoring"
)

//go:generate sh -c "go run . simulate | go run . train - --out starter --force --features card --set trees.trees=100 --set trees.learning_rate=0.15 && rm starter/fraudd.hcl starter/metrics.json starter/report.html"

// starters holds the models of the default chain, trained on simulated payments.
//
//go:embed starter/*.safetensors
var starters embed.FS

const starterWarning = "using the starter model, which learned from simulated payments; train on your own data, and name that config with -c"

func starterModel(scorer string) (*scoring.Model, error) {
	path := "starter/" + scorer + modelfile.Extension
	file, err := starters.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return modelfile.Unmarshal(path, file)
}
