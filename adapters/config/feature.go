package config

import (
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"text/template"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
)

func featureBlocks(definitions *[]feature.Definition) blockType {
	t := labelled("feature", definitions, func(d *feature.Definition) *string { return &d.Name }, func(d *feature.Definition) []attribute {
		return []attribute{
			text("value", &d.Value, verbatim),
			text("aggregate", &d.Aggregate, verbatim),
			text("of", &d.Of, verbatim),
			oneOrMore("by", &d.By),
			text("where", &d.Where, verbatim),
			duration("window", &d.Window).or("0s"),
			boolean("input", &d.Input).or(strconv.FormatBool(isInput(d.Name))),
		}
	})
	t.checkName = checkIdentifier
	return t
}

// isInput says whether training takes a feature unless it is told.
func isInput(name string) bool { return !strings.HasPrefix(name, "_") }

func ruleBlocks(rules *[]policy.Rule) blockType {
	return labelled("rule", rules, func(r *policy.Rule) *string { return &r.Name }, func(r *policy.Rule) []attribute {
		return []attribute{
			text("when", &r.When, verbatim),
			text("decision", &r.Decision, oneOf(fraud.Legitimate, fraud.Review, fraud.Fraudulent)),
			boolean("shadow", &r.Shadow).or("false"),
		}
	})
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w{0,63}$`)

func checkIdentifier(name string) error {
	if !identifier.MatchString(name) {
		return fmt.Errorf(`%q cannot be a name in an expression; use up to 64 ASCII letters, digits and "_", not starting with a digit`, name)
	}
	return nil
}

// FormulaProblems places the mistakes that were found in features and rules.
func (c *Config) FormulaProblems(err error) (problems Problems) {
	if several, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range several.Unwrap() {
			for _, p := range c.FormulaProblems(err) {
				problems.addOnce(p) // all that use a faulty feature report it
			}
		}
	} else if fault, ok := errors.AsType[*feature.DefinitionError](err); ok {
		problems.add(c.places.of("feature", fault.Feature, fault.Attribute), "%v", fault)
	} else if fault, ok := errors.AsType[*policy.RuleError](err); ok {
		problems.add(c.places.of("rule", fault.Rule, "when"), "%v", fault)
	} else if err != nil {
		problems.add(Place{}, "%v", err)
	}
	return problems
}

// FeatureSet names the built-in features that training on a log starts from.
type FeatureSet string

// The sets.
const (
	DefaultFeatures FeatureSet = "default"
	CardFeatures    FeatureSet = "card"
	NoFeatures      FeatureSet = "none"
)

var (
	//go:embed builtin/card.hcl
	cardSource string
	//go:embed builtin/default.hcl.tmpl
	defaultSource string

	card = sync.OnceValue(func() []feature.Definition { return builtinFeatures(cardSource) })
)

// For returns the set's features for a log with that profile.
func (s FeatureSet) For(profile *feature.Profile) []feature.Definition {
	switch s {
	case NoFeatures:
		return nil
	case CardFeatures:
		return card()
	}
	var source strings.Builder
	source.WriteString(cardSource)
	t := template.Must(template.New("").Funcs(template.FuncMap{"quote": quote, "list": func(items ...string) []string { return items }}).Parse(defaultSource))
	if err := t.Execute(&source, profile); err != nil {
		panic(err)
	}
	return builtinFeatures(source.String())
}

// builtinFeatures reads blocks that are known to be sound.
func builtinFeatures(source string) []feature.Definition {
	l := &loader{draft: new(Config)}
	l.schema = l.draft.schema("")
	syntax, diags := hclsyntax.ParseConfig([]byte(source), "built-in features", hcl.InitialPos)
	l.reportSyntax(diags)
	into := newLayer()
	for _, e := range entriesOf(syntax.Body.(*hclsyntax.Body)) {
		l.readBlock(into, []byte(source), e)
	}
	if err := l.problems.Err(); err != nil {
		panic(err)
	}
	for i := range l.draft.Features {
		l.draft.Features[i].Input = isInput(l.draft.Features[i].Name)
	}
	return l.draft.Features
}

// MarshalFeatures returns the blocks that declare the features.
func MarshalFeatures(definitions []feature.Definition) []byte {
	return marshal([]blockType{featureBlocks(&definitions)})
}
