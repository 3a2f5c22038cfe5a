package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/modelfile"
	"github.com/fraudd/fraudd/adapters/pluginhost"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/ports"
)

// plugin returns the plugin behind a scorer, not yet started.
func (a *app) plugin(s config.Scorer) (*pluginhost.Plugin, error) {
	return a.host(s.Plugin, pluginhost.Spec{Name: s.Name, Settings: s.Settings, Timeout: s.Timeout})
}

// host completes spec with the way to run a declared or built-in plugin.
func (a *app) host(plugin string, spec pluginhost.Spec) (*pluginhost.Plugin, error) {
	var err error
	if i := slices.IndexFunc(a.Plugins, func(p config.Plugin) bool { return p.Name == plugin }); i >= 0 {
		p := a.Plugins[i]
		spec.Command, spec.Dir, spec.SHA256, spec.Pinned, spec.Env = p.Command, p.Dir, p.SHA256, p.Pinned, p.Env
	} else {
		spec.Command, err = pluginhost.Self(builtinCommand, plugin)
	}
	return pluginhost.New(spec, a.log), err
}

// model returns a scorer's model, or nil if it names none.
func (a *app) model(s config.Scorer) (*scoring.Model, error) {
	if s.Default {
		a.log.Warn(starterWarning)
		return starterModel(s.Name)
	}
	if s.Model == "" {
		return nil, nil
	}
	file, err := os.ReadFile(s.Model)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist; fraudd train writes a model", s.Model)
	} else if err != nil {
		return nil, err
	}
	model, err := modelfile.Unmarshal(s.Model, file)
	if err == nil && model.Plugin != s.Plugin {
		return nil, fmt.Errorf("%s was trained by plugin %q, not %q; set plugin = %[2]q", s.Model, model.Plugin, s.Plugin)
	}
	return model, err
}

// start runs one scorer. Its problems come placed in the config.
func (a *app) start(s config.Scorer) (*scoring.Scorer, config.Problems) {
	plugin, err := a.plugin(s)
	if err != nil {
		return nil, a.ScorerProblems(s.Name, err)
	}
	model, err := a.model(s)
	if err != nil {
		problems := config.Problems{a.ModelProblem(s.Name, err)}
		if _, err := plugin.Inspect(a.cmd.Context()); err != nil {
			problems = append(problems, a.ScorerProblems(s.Name, err)...)
		}
		return nil, problems
	}
	var port ports.Scorer
	if model != nil {
		port, err = plugin.Load(a.cmd.Context(), model.Fit())
	} else {
		port, err = plugin.Start(a.cmd.Context())
	}
	if err != nil {
		return nil, a.ScorerProblems(s.Name, err)
	}
	return scoring.NewScorer(s.Name, port, model), nil
}

// service starts the scorers side by side. If any fails, it stops the others and
// returns every problem, as [config.Problems].
func (a *app) service(scorers []config.Scorer) (*scoring.Service, error) {
	started, problems := make([]*scoring.Scorer, len(scorers)), make([]config.Problems, len(scorers))
	var starting sync.WaitGroup
	for i, s := range scorers {
		starting.Go(func() { started[i], problems[i] = a.start(s) })
	}
	starting.Wait()
	service := &scoring.Service{
		Scorers: slices.DeleteFunc(started, func(s *scoring.Scorer) bool { return s == nil }),
		Default: a.Policy.Scorer, Mode: a.Policy.Mode, OnFailure: a.Policy.OnFailure,
	}
	if err := slices.Concat(problems...).Err(); err != nil {
		return nil, errors.Join(err, service.Close())
	}
	return service, nil
}

func (a *app) policyScorer() config.Scorer {
	return a.Scorers[slices.IndexFunc(a.Scorers, func(s config.Scorer) bool { return s.Name == a.Policy.Scorer })]
}
