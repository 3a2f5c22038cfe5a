package scoring

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// chain is the part of an ensemble's [Scorer] that knows the way through its stages.
type chain struct {
	declared fraud.Chain
	Routing
	// stages are the pre-filters, each with the gate of the same index, and then the members.
	stages []*stage
	// rounds lists the stages that are asked side by side: one list before each gate,
	// and one after the last.
	rounds [][]int
	// exits are the routes of the rows that lose nothing, by the gates that they passed.
	exits    []*Route
	blending work
	walks    sync.Pool
}

type stage struct {
	*Scorer
	projection
	done   work
	always bool
	// round is its index in the chain's rounds.
	round int
}

// work adds up what a stage has done.
type work struct{ rows, nanoseconds atomic.Int64 }

func (w *work) add(rows int, since time.Time) {
	w.rows.Add(int64(rows))
	w.nanoseconds.Add(int64(time.Since(since)))
}

// NewChain is [NewScorer] for an ensemble, which port blends. stages are the running
// scorers that it declared, in that order, and stay the caller's to close.
func NewChain(name string, port ports.Scorer, model *Model, declared fraud.Chain, stages []*Scorer) (*Scorer, error) {
	reviews := func(stage *Scorer) bool { return slices.Equal(stage.Classes, fraud.ThreeClasses()) }
	if model == nil && slices.ContainsFunc(stages, reviews) && port.Layout().Equal(declared.Layout(fraud.TwoClasses())) {
		port = twoSteps{port, declared.Layout(fraud.ThreeClasses())}
	}
	s := NewScorer(name, port, model)
	routing, err := s.routingFor(model, declared, stages)
	if err != nil {
		return nil, err
	}
	if s.schema, err = union(stages, s.Classes); err != nil {
		return nil, err
	}
	s.Encoder, s.forReasons = NewEncoder(s.schema), s.twin()
	s.link(declared, routing, stages)
	forReasons := make([]*Scorer, len(stages))
	for k, stage := range stages {
		forReasons[k] = stage.forReasons
	}
	s.forReasons.link(declared, routing, forReasons)
	return s, nil
}

// routingFor returns the model's routing, once it has seen that all the parts fit together.
func (s *Scorer) routingFor(model *Model, declared fraud.Chain, stages []*Scorer) (Routing, error) {
	if err := CheckStages(stages); err != nil {
		return Routing{}, err
	}
	takesStages := s.Classes.AboutFraud() && s.Takes(declared.Layout(s.Classes))
	switch {
	case model == nil && len(declared.Prefilters) > 0:
		return Routing{}, errors.New("a pre-filter's gate has to be fitted; run fraudd train, and name the file as its model")
	case model == nil && !takesStages:
		return Routing{}, fmt.Errorf("its plugin's inputs are %q, not the scores of its stages", s.schema.Layout().Numbers)
	case model == nil:
		return Routing{}, nil
	case model.Routing == nil || !takesStages:
		return Routing{}, errors.New("its model was trained with other stages; run fraudd train again")
	}
	if err := model.Routing.fits(declared, stages); err != nil {
		return Routing{}, fmt.Errorf("%w; run fraudd train again", err)
	}
	return *model.Routing, nil
}

// CheckStages returns an error unless the scorers can be the stages of a chain.
func CheckStages(stages []*Scorer) error {
	for _, stage := range stages {
		if !stage.Classes.AboutFraud() {
			return fmt.Errorf("the classes %q of its stage %q are not about fraud; train with --positive naming the one that is", stage.Classes, stage.Name)
		}
	}
	return nil
}

func (s *Scorer) link(declared fraud.Chain, routing Routing, scorers []*Scorer) {
	gates := len(routing.Gates)
	c := &chain{declared: declared, Routing: routing, rounds: make([][]int, gates+1)}
	for k, scorer := range scorers {
		st := &stage{Scorer: scorer, projection: newProjection(s, scorer), round: min(k, gates)}
		if m := k - len(declared.Prefilters); m >= 0 && declared.Members[m].Always {
			st.always, st.round = true, 0
		}
		c.stages, c.rounds[st.round] = append(c.stages, st), append(c.rounds[st.round], k)
	}
	for passed, gate := range routing.Gates {
		c.exits = append(c.exits, &Route{Stage: gate.Scorer, Passed: passed})
	}
	c.exits = append(c.exits, &Route{Stage: s.Name, Passed: gates})
	c.walks.New = func() any { return &walk{Scorer: s, answers: make([]answer, len(scorers))} }
	s.chain = c
}

// Ungated returns an ensemble's scorer as it would be with no gates of its own. It
// shares the running plugins, and needs no closing. For any other scorer it is nil.
func (s *Scorer) Ungated() *Scorer {
	if s.chain == nil {
		return nil
	}
	open := s.twin()
	var stages []*Scorer
	for _, st := range s.chain.stages {
		stages = append(stages, st.Scorer)
	}
	open.link(s.chain.declared, Routing{Passed: s.calibration}, stages)
	return open
}

// StageWork is what one stage of a chain has done since it started.
type StageWork struct {
	Name string
	// Gate is nil unless the stage is a pre-filter.
	Gate *Gate
	// Behind counts the gates that a row must pass to meet the stage.
	Behind int
	Rows   int
	Spent  time.Duration
}

// Stages returns those of an ensemble and then its own blend, or nil for any other scorer.
func (s *Scorer) Stages() []StageWork {
	c := s.chain
	if c == nil {
		return nil
	}
	of := func(name string, behind int, w *work) StageWork {
		return StageWork{Name: name, Behind: behind, Rows: int(w.rows.Load()), Spent: time.Duration(w.nanoseconds.Load())}
	}
	var all []StageWork
	for _, st := range c.stages {
		all = append(all, of(st.Name, st.round, &st.done))
	}
	for k, gate := range slices.Clone(c.Gates) {
		all[k].Gate = &gate
	}
	return append(all, of(s.Name, len(c.Gates), &c.blending))
}

// Apart has each stage of an ensemble score all of its rows, as that stage would with no chain.
// For any other scorer it does nothing.
func (s *Scorer) Apart(ctx context.Context, rows fraud.Rows, use func(stage *Scorer, scores fraud.Scores) error) error {
	if s.chain == nil {
		return nil
	}
	var room fraud.Rows
	for _, st := range s.chain.stages {
		scores, _, err := st.Probabilities(ctx, st.of(rows, &room))
		if err == nil {
			err = use(st.Scorer, scores)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
