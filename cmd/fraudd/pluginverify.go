package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/core/name"
)

// commandName is what a plugin that is given as a command goes by.
const commandName = "plugin"

func newPluginVerify() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify [NAME | -- COMMAND...]",
		Short: "Check that a plugin keeps fraudd's contract",
		Long: "Verify runs a plugin on made-up data, checks each promise that its abilities bring, and says how to mend any\n" +
			"that it breaks. NAME is a scorer, augmenter or plugin of the config, or a built-in plugin. With a config and\n" +
			"no NAME, it checks each use of a plugin that the config declares. It fails if a promise is broken.",
		Example: "  fraudd plugin verify -- python3 scorer.py\n" +
			"  fraudd plugin verify -c fraudd.hcl\n" +
			"  fraudd plugin verify house -c fraudd.hcl --set max=20",
	}
	s := newSettings(cmd)
	set := cmd.Flags().StringArray("set", nil, "change a setting of the plugin: `KEY=VALUE`")
	timeout := cmd.Flags().Duration("timeout", 2*time.Minute, "the `TIME` that each check may take")
	cmd.RunE = s.runs(func(a *app, args []string) error {
		if *timeout <= 0 {
			return errors.New("--timeout: give a time above 0, such as 30s")
		}
		subjects, err := s.subjects(a, args, *set)
		if err != nil {
			return err
		}
		v := verifier{out: cmd.OutOrStdout(), timeout: *timeout, level: a.log.GetLevel()}
		for _, subject := range subjects {
			v.verify(cmd.Context(), subject)
		}
		return v.conclude(cmd.Context())
	})
	return cmd
}

// subjects returns what the command line asks to verify.
func (s *settings) subjects(a *app, args, set []string) ([]*subject, error) {
	names := args
	switch dash := a.cmd.ArgsLenAtDash(); {
	case dash == 0 && len(args) > 0 && s.File == "":
		one, err := a.commandSubject(args, set)
		return []*subject{one}, err
	case dash >= 0 || len(args) > 1:
		return nil, withHelp(a.cmd, errors.New("give either one NAME, or a command after -- and no config"))
	case len(args) == 0:
		names = a.thirdParties()
	}
	switch {
	case len(names) == 0:
		return nil, withHelp(a.cmd, errors.New("name a plugin, or give its command after --, or a config that declares it"))
	case len(names) > 1 && len(set) > 0:
		return nil, fmt.Errorf("--set is for one plugin; name one of %s", strings.Join(names, ", "))
	}
	subjects := make([]*subject, len(names))
	for i, wanted := range names {
		var err error
		if subjects[i], err = s.namedSubject(a, wanted, set); err != nil {
			return nil, err
		}
	}
	return subjects, nil
}

// thirdParties names each block that uses a declared plugin, and each such plugin that none uses.
func (a *app) thirdParties() []string {
	var names []string
	for _, p := range a.Plugins {
		before := len(names)
		for _, u := range a.uses() {
			if u.Plugin == p.Name {
				names = append(names, u.Name)
			}
		}
		if len(names) == before {
			names = append(names, p.Name)
		}
	}
	return names
}

func (a *app) commandSubject(command, set []string) (*subject, error) {
	cfg, err := config.Load(config.Sources{Builtins: []string{commandName}, Only: commandName, Set: set})
	if err != nil {
		return nil, err
	}
	return &subject{title: strings.Join(command, " "), program: config.Plugin{Command: command}, use: cfg.Scorers[0]}, nil
}

// namedSubject reads the config again, now that it is known whose settings set holds.
func (s *settings) namedSubject(a *app, wanted string, set []string) (*subject, error) {
	known := append(builtinNames(), a.thirdParties()...)
	for _, u := range a.uses() {
		known = append(known, u.Name, u.Plugin)
	}
	if !slices.Contains(known, wanted) {
		hint := cmp.Or(name.DidYouMean(wanted, known), "; to verify a command, put -- before it")
		return nil, fmt.Errorf("no plugin, scorer or augmenter is named %q%s", wanted, hint)
	}
	u := a.useOf(wanted)
	again := *s
	if u.augments {
		again.Augmenter, again.DefaultAugmenter = config.Flag{Name: "verify", Value: wanted}, wanted
	} else {
		again.Only = wanted
	}
	for _, assignment := range set {
		again.Set = append(again.Set, u.Name+"."+strings.TrimPrefix(assignment, u.Name+"."))
	}
	a, err := again.app(a.cmd)
	if err != nil {
		return nil, err
	}
	u = a.useOf(wanted)
	program, err := a.program(u.Plugin)
	return &subject{title: u.Name, program: program, use: u.Scorer}, err
}

// useOf returns the block with that name, or else with that plugin, or else the one that it would get.
func (a *app) useOf(wanted string) use {
	uses := a.uses()
	i := slices.IndexFunc(uses, func(u use) bool { return u.Name == wanted })
	if i < 0 {
		i = slices.IndexFunc(uses, func(u use) bool { return u.Plugin == wanted })
	}
	if i < 0 {
		return use{config.Scorer{Name: wanted}, builtinAugmenters[wanted] != nil}
	}
	return uses[i]
}
