package wire

import (
	"context"
	"fmt"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire/pluginv1"
)

// Chain asks a configured ensemble for its stages.
func (c *Client) Chain(ctx context.Context) (*fraud.Chain, error) {
	response, err := c.service.Chain(ctx, &pluginv1.ChainRequest{})
	if err != nil {
		return nil, callError(ctx, err)
	}
	chain := &fraud.Chain{Fixed: response.GetFixed()}
	for _, p := range response.GetPrefilters() {
		chain.Prefilters = append(chain.Prefilters, fraud.Prefilter{Scorer: p.GetScorer(), MissBudget: p.GetMissBudget()})
	}
	for _, m := range response.GetMembers() {
		chain.Members = append(chain.Members, fraud.Member{Scorer: m.GetScorer(), Always: m.GetAlways()})
	}
	if err := chain.Check(); err != nil {
		return nil, fmt.Errorf("the plugin's chain is unusable: %w", err)
	}
	return chain, nil
}

func (s *server) Chain(context.Context, *pluginv1.ChainRequest) (*pluginv1.ChainResponse, error) {
	chain, err := s.handler.Chain()
	if err != nil {
		return nil, err
	}
	response := &pluginv1.ChainResponse{Fixed: chain.Fixed}
	for _, p := range chain.Prefilters {
		response.Prefilters = append(response.Prefilters, &pluginv1.Prefilter{Scorer: p.Scorer, MissBudget: p.MissBudget})
	}
	for _, m := range chain.Members {
		response.Members = append(response.Members, &pluginv1.Member{Scorer: m.Scorer, Always: m.Always})
	}
	return response, nil
}
