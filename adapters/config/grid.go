package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	koanfmaps "github.com/knadh/koanf/maps"

	"github.com/fraudd/fraudd/core/fraud"
)

// MaxPoints is the most combinations that a [Grid] may have.
const MaxPoints = 1000

// Grid is the values to try for some of one scorer's settings.
type Grid struct {
	base   *Config
	scorer string
	axes   []axis
}

type axis struct {
	setting string
	values  []any
	at      Place
}

// Grid reads the values of --grid, each KEY=VALUE,VALUE. If there are none it takes
// the plugin's own grid, without the settings that --set has fixed.
func (c *Config) Grid(scorer string, flags []string, own fraud.Grid) (*Grid, error) {
	g := &Grid{base: c, scorer: scorer}
	var problems Problems
	for _, assignment := range flags {
		at := Place{Source: "--grid " + assignment}
		if err := g.addTyped(assignment, at); err != nil {
			problems.add(at, "%v", err)
		}
	}
	if len(flags) == 0 {
		problems = c.ScorerProblems(scorer, g.addOwn(own))
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	points := 1.0 // as a float, the product cannot wrap round
	for _, a := range g.axes {
		points *= float64(len(a.values))
	}
	if points > MaxPoints {
		return nil, fmt.Errorf("the grid has %.6g points, and the most is %d; give --grid fewer values, or fix some settings with --set", points, MaxPoints)
	}
	return g, nil
}

func (g *Grid) addTyped(assignment string, at Place) error {
	steps, typed, ok := cutAssignment(assignment)
	items, balanced := splitValues(typed)
	switch {
	case !ok || len(items) == 0:
		return errors.New("write KEY=VALUE,VALUE, as in learning_rate=0.01,0.003")
	case !balanced:
		return errors.New("its brackets or quotes do not pair up; write lists as in 'hidden=[64,16],[32]'")
	case len(steps) > 1 && steps[0] == g.scorer:
		steps = steps[1:]
	}
	a := axis{setting: join(steps...), at: at}
	if slices.Contains(g.Settings(), a.setting) {
		return fmt.Errorf("%q already has a --grid; give all its values in one, with any list in brackets, as in 'hidden=[64,16],[32]'", a.setting)
	}
	for _, item := range items {
		value := settingValue(a.setting, item, places{})
		if value == item && strings.HasPrefix(item, "[") && strings.HasSuffix(item, "]") {
			value = []any{strings.TrimSpace(item[1 : len(item)-1])} // a list of one bare word
		}
		a.values = append(a.values, value)
	}
	g.axes = append(g.axes, a)
	return nil
}

// splitValues cuts at the commas that lie outside all brackets, braces and quotes.
func splitValues(typed string) (items []string, balanced bool) {
	start, depth, quoted := 0, 0, false
	cut := func(end int) {
		if item := strings.TrimSpace(typed[start:end]); item != "" {
			items = append(items, item)
		}
		start = end + 1
	}
	for i := 0; i < len(typed) && depth >= 0; i++ {
		switch c := typed[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		case c == ',' && depth == 0:
			cut(i)
		}
	}
	cut(len(typed))
	return items, depth == 0 && !quoted
}

func (g *Grid) addOwn(own fraud.Grid) error {
	const remedy = "say what to try with --grid KEY=VALUE,VALUE, as in --grid learning_rate=0.01,0.003"
	if len(own) == 0 {
		return errors.New("its plugin has no grid of its own; " + remedy)
	}
	for _, setting := range slices.Sorted(maps.Keys(own)) {
		if strings.HasPrefix(g.base.places[g.key(setting)].Source, setFlag) {
			continue
		}
		a := axis{setting: setting, at: Place{Source: "the plugin's own grid"}}
		list := "[" + strings.Join(own[setting], ",") + "]"
		if decodeExactly([]byte(list), &a.values) != nil || len(a.values) == 0 {
			return fmt.Errorf("its plugin's grid has %.80s for %q, which is not one or more JSON values; %s", list, setting, remedy)
		}
		g.axes = append(g.axes, a)
	}
	if len(g.axes) == 0 {
		return errors.New("--set fixes every setting of its plugin's grid; " + remedy)
	}
	return nil
}

func (g *Grid) key(setting string) string { return join("scorer", g.scorer, "config", setting) }

// Settings names those that vary, in order.
func (g *Grid) Settings() []string {
	names := make([]string, len(g.axes))
	for i, a := range g.axes {
		names[i] = a.setting
	}
	return names
}

// Point is a configuration with one combination of a [Grid]'s values, and with no
// model for the scorer that they belong to.
type Point struct {
	*Config
	// Scorer is that one of the configuration's scorers.
	Scorer *Scorer
	grid   *Grid
}

// Points returns the point at which nothing is changed, and then every combination.
// The last setting varies fastest.
func (g *Grid) Points() ([]Point, error) {
	combinations := [][]any{nil}
	for _, a := range g.axes {
		var longer [][]any
		for _, values := range combinations {
			for _, value := range a.values {
				longer = append(longer, append(slices.Clone(values), value))
			}
		}
		combinations = longer
	}
	var points []Point
	for _, values := range slices.Insert(combinations, 0, nil) {
		point, err := g.point(values)
		if err != nil {
			return nil, err
		}
		points = append(points, point)
	}
	return points, nil
}

func (g *Grid) point(values []any) (Point, error) {
	c := *g.base
	c.Scorers, c.places = slices.Clone(c.Scorers), maps.Clone(c.places)
	scorer := &c.Scorers[slices.Index(c.scorerNames(), g.scorer)]
	scorer.Model = ""
	object, err := mergeObjects(scorer.Settings)
	if err != nil {
		return Point{}, err
	}
	for i, value := range values {
		a, key := g.axes[i], g.key(g.axes[i].setting)
		koanfmaps.Merge(koanfmaps.Copy(koanfmaps.Unflatten(map[string]any{a.setting: value}, delimiter)), object)
		maps.DeleteFunc(c.places, func(part string, _ Place) bool { return strings.HasPrefix(part, key+delimiter) })
		c.places[key] = a.at
	}
	return Point{&c, scorer, g}, settings("config", &scorer.Settings).set(object)
}

// InEffect lays the settings that the plugin reports for the point, if any, over those
// that it was given. It returns them all as a JSON object with sorted keys, and the JSON
// value of each of the grid's settings, which is "default" where neither has one.
func (p Point) InEffect(reported []byte) (all []byte, values []string, err error) {
	object, err := mergeObjects(p.Scorer.Settings, reported)
	if err != nil {
		return nil, nil, err
	}
	for _, a := range p.grid.axes {
		text := []byte("default")
		if value := koanfmaps.Search(object, strings.Split(a.setting, delimiter)); value != nil {
			if text, err = json.Marshal(value); err != nil {
				return nil, nil, err
			}
		}
		values = append(values, string(text))
	}
	all, err = json.Marshal(object)
	return all, values, err
}

// mergeObjects lays each JSON object over those before it. Any may be nil.
func mergeObjects(texts ...[]byte) (map[string]any, error) {
	merged := map[string]any{}
	for _, text := range texts {
		if text == nil {
			continue
		}
		var object map[string]any
		if err := decodeExactly(text, &object); err != nil {
			return nil, err
		}
		koanfmaps.Merge(object, merged)
	}
	return merged, nil
}

// decodeExactly keeps every digit of a number.
func decodeExactly(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}
