package pluginhost

import (
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// withChain makes a [ports.Ensemble] of a scorer whose plugin declared a chain.
func withChain(scorer ports.Scorer, chain *fraud.Chain) ports.Scorer {
	if chain == nil {
		return scorer
	}
	return ensemble{scorer, *chain}
}

type ensemble struct {
	ports.Scorer
	chain fraud.Chain
}

func (e ensemble) Chain() fraud.Chain { return e.chain }
