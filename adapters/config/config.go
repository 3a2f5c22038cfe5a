// Package config reads fraudd's configuration, in layers: defaults, an HCL file,
// FRAUDD_* variables and flags. It remembers where each value was written, so that
// every mistake is reported at its place.
package config

import (
	"time"

	"github.com/fraudd/fraudd/core/access"
	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
)

// Config is the whole configuration. Its paths are absolute.
type Config struct {
	Server  Server
	Keys    []access.Key
	Log     Log
	Plugins []Plugin
	// Scorers are in the file's order.
	Scorers []Scorer
	// Unchosen are those that [Sources.Only] left out.
	Unchosen   []Scorer
	Augmenters []Augmenter
	// Augmenter names the one of them that [Sources.Augmenter] chose, or is "".
	Augmenter string
	// Features, Lists and Rules are in the file's order.
	Features []feature.Definition
	Lists    []List
	Rules    []policy.Rule
	// Shadows and Challengers are in the file's order. There is at most one of the latter.
	Shadows, Challengers []Rival
	Policy               Policy
	Store                Store
	Data                 Data
	// Dir is the file's folder, or the working directory if there is no file.
	Dir string

	places places
	// fileServer, fileLog and fileStore are what the file alone said.
	fileServer Server
	fileLog    Log
	fileStore  Store
}

// Log says what is logged and how.
type Log struct {
	// Level is one of hclog's.
	Level string
	// Format is "text" or "json".
	Format string
}

// Plugin is a third party's program.
type Plugin struct {
	Name string
	// Command starts with an absolute path, or with a name to look up in PATH.
	Command []string
	// Dir is the folder to run the command in, which its arguments are relative to.
	// It stays the same when the configuration is saved elsewhere.
	Dir string
	// SHA256 is the digest that the pinned file must have, in lower-case hex, or "".
	SHA256 string
	// Pinned is the file that SHA256 covers, or "" for the program itself.
	Pinned string
	Env    map[string]string
}

// Scorer is one use of a plugin.
type Scorer struct {
	// Name is safe as a file name.
	Name string
	// Plugin names one of the configuration's plugins, or a built-in one.
	Plugin string
	// Model is "" for a scorer that has none.
	Model string
	// Timeout is 0 for the host's default.
	Timeout time.Duration
	// Settings is the config block as a JSON object, or nil if it holds nothing.
	Settings []byte
	// Default marks one of [Sources.DefaultScorers], which no file declared.
	Default bool
}

// Augmenter is one use of a plugin that makes new frauds. Its fields are as a [Scorer]'s.
type Augmenter struct {
	Name, Plugin string
	Settings     []byte
}

// Policy says how scores become decisions.
type Policy struct {
	Scorer string
	Mode   policy.Mode
	// OnFailure is never legitimate.
	OnFailure fraud.Decision
}

// Data says how to read data files.
type Data struct {
	Label, Positive string
	Ignore, Keep    []string
	// Text names columns that hold categories, even if those look like numbers.
	Text []string
	// Map gives the column that holds each field of a payment.
	Map        map[string]string
	Table      bool
	TimeFormat string
	Timezone   *time.Location
	LabelDelay time.Duration
	Features   FeatureSet
}
