package main

import (
	"fmt"
	"os"

	"github.com/fraudd/fraudd/plugins/ensemble"
	"github.com/fraudd/fraudd/plugins/gan"
	"github.com/fraudd/fraudd/plugins/gullnet"
	"github.com/fraudd/fraudd/plugins/isoforest"
	"github.com/fraudd/fraudd/plugins/kestrel"
	"github.com/fraudd/fraudd/plugins/resample"
	"github.com/fraudd/fraudd/plugins/rulelearner"
	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/plugins/trees"
)

// builtinCommand is the hidden subcommand under which fraudd runs itself as one of
// its own plugins.
const builtinCommand = "serve-plugin"

var builtins = map[string]func(){
	ensemble.Name:       func() { sdk.Serve(ensemble.Name, ensemble.Version, ensemble.New()) },
	gullnet.Name:        func() { sdk.Serve(gullnet.Name, gullnet.Version, gullnet.New()) },
	isoforest.Name:      func() { sdk.Serve(isoforest.Name, isoforest.Version, isoforest.New()) },
	kestrel.Name:        func() { sdk.Serve(kestrel.Name, kestrel.Version, kestrel.New()) },
	rulelearner.Name:    func() { sdk.Serve(rulelearner.Name, rulelearner.Version, rulelearner.New()) },
	rulelearner.MLPName: func() { sdk.Serve(rulelearner.MLPName, rulelearner.Version, rulelearner.NewMLP()) },
	trees.Name:          func() { sdk.Serve(trees.Name, trees.Version, trees.New()) },
}

// The default chain stands in when a config declares no scorer.
var (
	defaultScorers  = []string{kestrel.Name, gullnet.Name, rulelearner.Name, trees.Name, ensemble.Name}
	defaultSettings = []string{"ensemble.prefilters=kestrel,", "ensemble.members=gullnet,rulelearner,trees"}
)

var builtinAugmenters = map[string]func(){
	gan.Name:            func() { sdk.ServeAugmenter(gan.Name, gan.Version, gan.New()) },
	resample.SMOTEName:  func() { sdk.ServeAugmenter(resample.SMOTEName, resample.Version, resample.NewSMOTE()) },
	resample.RandomName: func() { sdk.ServeAugmenter(resample.RandomName, resample.Version, new(resample.Random)) },
}

const defaultAugmenter = gan.Name

func serveBuiltin(name string) (status int) {
	serve, ok := builtins[name]
	if !ok {
		serve, ok = builtinAugmenters[name]
	}
	if !ok {
		fmt.Fprintf(os.Stderr, "no built-in plugin is named %q\n", name)
		return 1
	}
	serve()
	return 0
}
