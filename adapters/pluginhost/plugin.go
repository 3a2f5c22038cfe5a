// Package pluginhost runs plugins as processes, through go-plugin: one for each
// scorer, which it keeps alive, and one for each run of training or augmenting.
package pluginhost

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire"
	"github.com/fraudd/fraudd/ports"
)

// DefaultTimeout is the [Spec.Timeout] of a spec that sets none.
const DefaultTimeout = 2 * time.Second

var (
	// ErrNeedsModel is the error of starting a plugin that trains without a fit.
	ErrNeedsModel = errors.New("its plugin scores only with a trained model; run fraudd train, and name the file as its model")

	// ErrCannotAugment is the error of giving an order to a plugin that does not augment.
	ErrCannotAugment = errors.New("its plugin does not augment; name one that does")

	errCannotTrain  = errors.New("its plugin does not train, and takes no model")
	errCannotImport = errors.New("its plugin takes only a model that fraudd train wrote")
	errCannotScore  = errors.New("its plugin does not claim the ability to score")
)

// Spec says how to run a plugin for one scorer or augmenter.
type Spec struct {
	// Name is the scorer's or augmenter's, for logs.
	Name string
	// Command is the program and its arguments. As in a shell, a program without a
	// slash is looked for in PATH.
	Command []string
	// Dir is where the plugin runs, and where relative paths start.
	Dir string
	// SHA256, if set, is the digest in hex that the pinned file must have at every start.
	SHA256 string
	// Pinned is the file that SHA256 covers, such as a script. By default it is the program.
	Pinned string
	// Env adds to the few variables that a plugin inherits.
	Env map[string]string
	// Settings is a JSON object, or nil.
	Settings []byte
	// Timeout is the deadline for one batch, queueing included, or for each piece of a large one.
	Timeout time.Duration
}

// Info is what a plugin says of itself.
type Info struct {
	Name, Version string
	wire.Abilities
	// Settings is a JSON object of the settings in effect, defaults included.
	Settings []byte
	// Grid is what a sweep tries by default, or nil.
	Grid fraud.Grid
	// Chain is nil unless the plugin is an ensemble.
	Chain *fraud.Chain
}

// Plugin starts processes from a [Spec]. It is a [ports.Trainer] and a [ports.Augmenter].
//
// A plugin's objections to its settings are [fraud.SettingErrors], for errors.As.
type Plugin struct {
	spec         Spec
	log          hclog.Logger
	ration       *ration
	startTimeout time.Duration

	restarts atomic.Int64
	// latest is nil until a process has been ready to score.
	latest   atomic.Pointer[wire.Scorer]
	fellBack atomic.Bool
}

// New returns a plugin that logs to log, under the scorer's name. It starts nothing.
func New(spec Spec, log hclog.Logger) *Plugin {
	spec.Timeout = cmp.Or(spec.Timeout, DefaultTimeout)
	log = log.Named(spec.Name)
	return &Plugin{spec: spec, log: log, ration: newRation(log), startTimeout: startTimeout}
}

// Inspect runs the plugin just long enough to have it judge its settings.
func (p *Plugin) Inspect(ctx context.Context) (Info, error) {
	s, err := p.open(ctx)
	if err != nil {
		return Info{}, err
	}
	defer s.close()
	return Info{Name: s.about.Name, Version: s.about.Version, Abilities: s.about.Abilities, Settings: s.settings, Grid: s.about.Grid, Chain: s.chain}, nil
}

// Start returns a scorer that needs no fit, and whose process is restarted whenever
// it fails. The scorer outlives ctx, and the caller closes it.
func (p *Plugin) Start(ctx context.Context) (ports.Scorer, error) { return p.supervise(ctx, nil) }

// Load is like Start, for a plugin that trains. It keeps the fit, for restarts.
func (p *Plugin) Load(ctx context.Context, fit fraud.Fit) (ports.Scorer, error) {
	return p.supervise(ctx, &fit)
}

// Restarts counts the processes that have replaced one that failed.
func (p *Plugin) Restarts() int { return int(p.restarts.Load()) }

// Shares reports whether rows reach the latest process through shared memory, and not gRPC.
func (p *Plugin) Shares() bool {
	scorer := p.latest.Load()
	return scorer != nil && scorer.Shares()
}

// Train fits a model in a process of its own. It has no deadline but ctx's.
func (p *Plugin) Train(ctx context.Context, job fraud.Job, report func(fraud.Progress)) (fraud.Fit, error) {
	s, err := p.open(ctx)
	if err != nil {
		return fraud.Fit{}, err
	}
	defer s.close()
	if !s.about.Trains {
		return fraud.Fit{}, errCannotTrain
	}
	fit, err := s.client.Train(ctx, job, report)
	return fit, s.explain(err)
}

// Augment fills an order in a process of its own. It has no deadline but ctx's.
func (p *Plugin) Augment(ctx context.Context, order fraud.Order, report func(fraud.Progress)) (fraud.Rows, error) {
	s, err := p.open(ctx)
	if err != nil {
		return fraud.Rows{}, err
	}
	defer s.close()
	if !s.about.Augments {
		return fraud.Rows{}, ErrCannotAugment
	}
	made, err := s.client.Augment(ctx, order, report)
	return made, s.explain(err)
}
