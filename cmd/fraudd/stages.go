package main

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
)

// node is a scorer of the config, with what a command has opened of it.
type node[T any] struct {
	config.Scorer
	opened T
	// chain is nil unless the scorer is an ensemble, and stages then has those that it names.
	chain  *fraud.Chain
	stages []*node[T]
	// problems are its own, not those of its stages.
	problems config.Problems
}

// withStages opens the wanted scorers, and every stage of an ensemble among them, side by
// side. It returns them all, each after its stages, even beside an error.
func withStages[T any](a *app, wanted []config.Scorer, open func(*node[T])) ([]*node[T], config.Problems) {
	g := graph[T]{app: a, nodes: make(map[string]*node[T])}
	for wave := wanted; len(wave) > 0; wave = g.unopened() {
		var opening sync.WaitGroup
		for _, s := range wave {
			n := &node[T]{Scorer: s}
			g.nodes[s.Name] = n
			opening.Go(func() { open(n) })
		}
		opening.Wait()
	}
	for _, s := range wanted {
		g.visit(g.nodes[s.Name], nil)
	}
	var problems config.Problems
	for _, n := range g.ordered {
		problems = append(problems, n.problems...)
	}
	return g.ordered, problems
}

type graph[T any] struct {
	*app
	nodes   map[string]*node[T]
	ordered []*node[T]
}

// unopened returns the scorers that an open ensemble names, and that are not open yet.
func (g *graph[T]) unopened() []config.Scorer {
	named := make(map[string]bool)
	for _, n := range g.nodes {
		if n.chain != nil {
			for _, stage := range n.chain.Stages() {
				named[stage] = g.nodes[stage] == nil
			}
		}
	}
	return slices.DeleteFunc(g.declared(), func(s config.Scorer) bool { return !named[s.Name] })
}

func (a *app) declared() []config.Scorer { return slices.Concat(a.Scorers, a.Unchosen) }

// visit puts n in order, after its stages. above names the ensembles that led to it.
func (g *graph[T]) visit(n *node[T], above []string) {
	if slices.Contains(g.ordered, n) {
		return
	}
	above = append(slices.Clip(above), n.Name)
	if n.chain != nil {
		for k, name := range n.chain.Stages() {
			if why := g.objection(name, above); why != "" {
				objection := fraud.SettingErrors{{Path: stagePath(n.chain, k), Message: why}}
				n.problems = append(n.problems, g.ScorerProblems(n.Name, objection)...)
				continue
			}
			stage := g.nodes[name]
			g.visit(stage, above)
			n.stages = append(n.stages, stage)
		}
	}
	g.ordered = append(g.ordered, n)
}

// objection says why a scorer cannot be a stage below those ensembles, or returns "".
func (g *graph[T]) objection(stage string, above []string) string {
	if i := slices.Index(above, stage); i >= 0 {
		return fmt.Sprintf("its stages form a cycle, %s → %s; take one of them out", strings.Join(above[i:], " → "), stage)
	}
	if g.nodes[stage] != nil {
		return ""
	}
	var known []string
	for _, s := range g.declared() {
		known = append(known, s.Name)
	}
	if hint := name.DidYouMean(stage, known); hint != "" {
		return fmt.Sprintf("unknown scorer %q%s", stage, hint)
	}
	return fmt.Sprintf("unknown scorer %q; declare it, as in scorer %[1]q {}", stage)
}

// stagePath is where the built-in ensemble's settings name stage k. For another plugin,
// a problem falls back to its config block.
func stagePath(chain *fraud.Chain, k int) string {
	if member := k - len(chain.Prefilters); member >= 0 {
		return fmt.Sprint("members.", member)
	}
	return fmt.Sprint("prefilters.", k)
}
