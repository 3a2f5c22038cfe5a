package config

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// setFlag starts the place of each of [Sources.Set].
const setFlag = "--set "

// readSet returns the layer of one --set KEY=VALUE, for one of the chosen scorers
// or for the augmenter, which may be "".
func (l *loader) readSet(assignment string, chosen []string, augmenter string) layer {
	into, at := newLayer(), Place{Source: setFlag + assignment}
	steps, typed, ok := cutAssignment(assignment)
	if !ok {
		l.problems.add(at, "write KEY=VALUE or SCORER.KEY=VALUE")
		return into
	}
	block := "scorer"
	switch named := len(steps) > 1; {
	case named && slices.Contains(chosen, steps[0]):
	case named && steps[0] == augmenter:
		block = "augmenter"
	case len(chosen) == 0 && augmenter == "":
		return into // the failure to choose one has been reported
	case len(chosen) == 0:
		block, steps = "augmenter", slices.Insert(steps, 0, augmenter)
	case named && (len(chosen) != 1 || slices.Contains(l.draft.scorerNames(), steps[0])):
		l.problems.add(at, "no scorer %q is in use%s", steps[0], suggest(steps[0], chosen))
		return into
	case len(chosen) == 1 || l.draft.Scorers[0].Default:
		steps = slices.Insert(steps, 0, chosen[0])
	default:
		l.problems.add(at, "say whose setting it is: write SCORER.%s, where SCORER is %s", assignment, alternatives(chosen))
		return into
	}
	key := join(block, steps[0], "config")
	for _, step := range steps[1:] {
		if key = join(key, step); len(key) > maxKey {
			l.problems.add(at, "%v", errLongKey)
			return newLayer()
		}
		into.places[key] = at
	}
	into.values[key] = settingValue(key, typed, into.places)
	for part := range into.places {
		into.places[part] = at
	}
	return into
}

// cutAssignment divides KEY=VALUE, and the key into its steps.
func cutAssignment(assignment string) (steps []string, typed string, ok bool) {
	key, typed, ok := strings.Cut(assignment, "=")
	steps = strings.Split(strings.TrimSpace(key), delimiter)
	return steps, typed, ok && !slices.Contains(steps, "")
}

// settingValue reads an HCL literal, or else a list if there are commas, or else
// text. It notes the keys of the value's parts in where.
func settingValue(key, typed string, where places) any {
	if checkBounds([]byte(typed), "") != nil {
		return typed
	}
	var problems Problems
	expr, diags := hclsyntax.ParseExpression([]byte(typed), "", hcl.InitialPos)
	if !diags.HasErrors() {
		value, _ := literals{source: []byte(typed), places: where, problems: &problems}.read(key, expr)
		if problems == nil {
			return value
		}
	}
	if !strings.Contains(typed, ",") {
		return typed
	}
	// A shell leaves ["a","b"] as [a,b].
	if strings.HasPrefix(typed, "[") && strings.HasSuffix(typed, "]") {
		typed = typed[1 : len(typed)-1]
	}
	items := []any{}
	for i, item := range splitCommas(typed) {
		itemKey := join(key, strconv.Itoa(i))
		where[itemKey] = Place{}
		items = append(items, settingValue(itemKey, item, where))
	}
	return items
}
