package config

import (
	"bytes"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
)

// Marshal returns the text of a file to be saved in dir, without the defaults.
// Paths inside dir are relative and the others absolute, so that dir can be moved.
// The server, log and store blocks are as the loaded file had them, since variables and
// flags set those for one run only.
func (c *Config) Marshal(dir string) []byte {
	saved := *c
	saved.Server, saved.Log, saved.Store = c.fileServer, c.fileLog, c.fileStore
	saved.Scorers = slices.Clone(c.Scorers)
	for i, s := range saved.Scorers {
		if s.Model != "" {
			saved.Scorers[i].Model = fromWorkingDir(s.Model)
		}
	}
	return marshal(saved.schema(fromWorkingDir(dir)))
}

func marshal(schema []blockType) []byte {
	var blocks [][]byte
	for _, t := range schema {
		for _, label := range t.labels() {
			file := hclwrite.NewEmptyFile()
			block := file.Body().AppendNewBlock(t.name, nil)
			if t.labelled {
				block.SetLabels([]string{label})
			}
			if writeAttributes(block.Body(), t.open(label)) || t.labelled {
				blocks = append(blocks, file.Bytes())
			}
		}
	}
	return bytes.Join(blocks, []byte("\n"))
}

// quote writes text as a file would have it.
func quote(text string) string { return string(tokens(cty.StringVal(text)).Bytes()) }

// MayHoldSecrets reports whether what Marshal gives is for its owner's eyes alone.
func (c *Config) MayHoldSecrets() bool {
	return c.fileStore.mayHoldSecrets() ||
		slices.ContainsFunc(c.Plugins, func(p Plugin) bool { return len(p.Env) > 0 }) ||
		slices.ContainsFunc(c.Rules, func(r policy.Rule) bool { return fraud.HideCards(r.When) != r.When })
}

func fromWorkingDir(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

func writeAttributes(body *hclwrite.Body, attributes []attribute) (wrote bool) {
	for _, a := range attributes {
		value := a.get()
		if a.omits(value) {
			continue
		}
		wrote = true
		if a.shape != objectShape || !fitsBlock(value) {
			body.SetAttributeRaw(a.name, tokens(value))
			continue
		}
		nested, entries := body.AppendNewBlock(a.name, nil).Body(), value.AsValueMap()
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			nested.SetAttributeRaw(name, tokens(entries[name]))
		}
	}
	return wrote
}

// omits reports whether value is empty or the default.
func (a attribute) omits(value cty.Value) bool {
	switch value.Type() {
	case cty.String:
		return value.AsString() == "" || value.AsString() == a.fallback
	case cty.Bool:
		return strconv.FormatBool(value.True()) == a.fallback
	case cty.Number:
		return value.AsBigFloat().Text('f', -1) == a.fallback
	}
	return value.LengthInt() == 0
}

// fitsBlock reports whether every key of an object can name an attribute.
func fitsBlock(object cty.Value) bool {
	for name := range object.AsValueMap() {
		if !isBare(name) {
			return false
		}
	}
	return true
}

var wordPattern = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// isBare reports whether a key needs no quotes. A bare "for" would start a loop,
// which hclwrite overlooks.
func isBare(key string) bool { return key != "for" && wordPattern.MatchString(key) }

func tokens(value cty.Value) hclwrite.Tokens {
	switch {
	case value.Type().IsTupleType():
		var items []hclwrite.Tokens
		for _, item := range value.AsValueSlice() {
			items = append(items, tokens(item))
		}
		return hclwrite.TokensForTuple(items)
	case value.Type().IsObjectType():
		var entries []hclwrite.ObjectAttrTokens
		for key, entry := range value.Elements() {
			name := tokens(key)
			if isBare(key.AsString()) {
				name = hclwrite.TokensForIdentifier(key.AsString())
			}
			entries = append(entries, hclwrite.ObjectAttrTokens{Name: name, Value: tokens(entry)})
		}
		return hclwrite.TokensForObject(entries)
	}
	return hclwrite.TokensForValue(value)
}
