package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/modelfile"
	"github.com/fraudd/fraudd/adapters/pluginhost"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
)

// plugin returns the plugin behind a scorer, not yet started.
func (a *app) plugin(s config.Scorer) (*pluginhost.Plugin, error) {
	return a.host(s.Plugin, pluginhost.Spec{Name: s.Name, Settings: s.Settings, Timeout: s.Timeout})
}

// host completes spec with the way to run a declared or built-in plugin.
func (a *app) host(plugin string, spec pluginhost.Spec) (*pluginhost.Plugin, error) {
	program, declared := a.pluginBlock(plugin)
	var err error
	if !declared {
		program.Command, err = pluginhost.Self(builtinCommand, plugin)
	}
	return hostProgram(program, spec, a.log), err
}

// hostProgram completes spec with the way to run p.
func hostProgram(p config.Plugin, spec pluginhost.Spec, log hclog.Logger) *pluginhost.Plugin {
	spec.Command, spec.Dir, spec.SHA256, spec.Pinned, spec.Env = p.Command, p.Dir, p.SHA256, p.Pinned, p.Env
	return pluginhost.New(spec, log)
}

// isForeign reports whether a scorer's model is a file that another program wrote.
func isForeign(s config.Scorer, plugin pluginhost.Info) bool {
	return plugin.Imports && mayBeForeign(s)
}

func mayBeForeign(s config.Scorer) bool {
	return s.Model != "" && !strings.EqualFold(filepath.Ext(s.Model), modelfile.Extension)
}

// fit returns what a scorer's plugin is loaded with, or nil if it names no model. model is
// nil unless fraudd trained it.
func (a *app) fit(s config.Scorer) (model *scoring.Model, fit *fraud.Fit, err error) {
	if s.Default {
		a.warnOfStarter.Do(func() { a.log.Warn(starterWarning) })
		if model, err = starterModel(s.Name); err != nil {
			return nil, nil, err
		}
		return model, new(model.Fit()), nil
	}
	if s.Model == "" {
		return nil, nil, nil
	}
	file, err := os.ReadFile(s.Model)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil, fmt.Errorf("%s does not exist; fraudd train writes a model", s.Model)
	case err != nil:
		return nil, nil, err
	case len(file) > 0 && mayBeForeign(s) && a.imports(s):
		return nil, &fraud.Fit{Foreign: file}, nil
	}
	if model, err = modelfile.Unmarshal(s.Model, file); err != nil {
		return nil, nil, err
	}
	if model.Plugin != s.Plugin {
		return nil, nil, fmt.Errorf("%s was trained by plugin %q, not %q; set plugin = %[2]q", s.Model, model.Plugin, s.Plugin)
	}
	return model, new(model.Fit()), nil
}

// imports asks a scorer's plugin whether it loads foreign models. Whatever stops it from
// answering also stops it from starting, and is reported then.
func (a *app) imports(s config.Scorer) bool {
	plugin, err := a.plugin(s)
	if err != nil {
		return false
	}
	info, err := plugin.Inspect(a.cmd.Context())
	return err != nil || info.Imports
}

func (a *app) policyScorer() config.Scorer {
	return *a.Scorer(a.Policy.Scorer)
}

// withScorers starts those that have a part in a decision, for as long as use runs.
func (a *app) withScorers(use func(*scoring.Service) error) error {
	service, err := a.service(a.deciders())
	if err != nil {
		return err
	}
	defer service.Close()
	return use(service)
}

// withScoredFile is withScorers with DATA open too.
func (a *app) withScoredFile(path string, use func(service *scoring.Service, file *source) error) error {
	return a.withScorers(func(service *scoring.Service) error {
		file, err := a.open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := a.recogniseFor(service.Policy(), file); err != nil {
			return err
		}
		return use(service, file)
	})
}
