package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/fraudd/fraudd/core/fraud"
)

// attribute binds a name in a block to a field of a [Config].
type attribute struct {
	name  string
	shape shape
	// fallback is the default, as it would be typed, or "".
	fallback string
	// set checks a value and stores it in the field. Values are as koanf holds
	// them, which is in the types that JSON decodes to.
	set func(value any) error
	// get returns the field as it is written in a file.
	get func() cty.Value
}

type shape int

const (
	scalarShape shape = iota
	pathShape
	listShape
	objectShape
)

func (a attribute) or(fallback string) attribute {
	a.fallback = fallback
	return a
}

func scalar[T any](name string, field *T, parse func(string) (T, error), format func(T) string) attribute {
	return attribute{
		name: name,
		set: func(value any) error {
			s, err := asText(value)
			if err != nil {
				return err
			}
			parsed, err := parse(s)
			if err == nil {
				*field = parsed
			}
			return err
		},
		get: func() cty.Value { return cty.StringVal(format(*field)) },
	}
}

func text[T ~string](name string, field *T, parse func(string) (T, error)) attribute {
	return scalar(name, field, parse, func(s T) string { return string(s) })
}

func boolean(name string, field *bool) attribute {
	a := scalar(name, field, parseBool, strconv.FormatBool)
	a.get = func() cty.Value { return cty.BoolVal(*field) }
	return a
}

func duration(name string, field *time.Duration) attribute {
	return scalar(name, field, parseDuration, formatDuration)
}

func zone(name string, field **time.Location) attribute {
	return scalar(name, field, parseZone, (*time.Location).String)
}

func path(name string, field *string, dir string) attribute {
	a := scalar(name, field,
		func(s string) (string, error) { return absolute(dir, s), nil },
		func(s string) string { return portable(dir, s) })
	a.shape = pathShape
	return a
}

func list(name string, field *[]string) attribute {
	return listOf(name, field, verbatim, func(s string) string { return s })
}

func listOf[T any](name string, field *[]T, parse func(string) (T, error), format func(T) string) attribute {
	return attribute{
		name:  name,
		shape: listShape,
		set: func(value any) error {
			texts, err := asTexts(value)
			*field = nil
			for i, s := range texts {
				item, err := parse(s)
				if err != nil {
					return fmt.Errorf("item %d: %w", i+1, err)
				}
				*field = append(*field, item)
			}
			return err
		},
		get: func() cty.Value {
			var texts []string
			for _, item := range *field {
				texts = append(texts, format(item))
			}
			return tuple(texts)
		},
	}
}

// oneOrMore is a list that may be written as its one item.
func oneOrMore(name string, field *[]string) attribute {
	a := list(name, field)
	setList := a.set
	a.set = func(value any) error {
		if one, ok := value.(string); ok {
			value = []any{one}
		}
		return setList(value)
	}
	return a
}

// command is a list whose first item is a path if it holds a slash, as in a shell.
func command(name string, field *[]string, dir string) attribute {
	return attribute{
		name:  name,
		shape: listShape,
		set: func(value any) error {
			words, err := asTexts(value)
			if err != nil {
				return err
			}
			if len(words) == 0 || words[0] == "" {
				return errors.New(`there is no program; write ["./program", "argument"]`)
			}
			if strings.Contains(words[0], "/") {
				words[0] = absolute(dir, words[0])
			}
			*field = words
			return nil
		},
		get: func() cty.Value {
			words := slices.Clone(*field)
			if len(words) > 0 {
				if program := portable(dir, words[0]); program != words[0] {
					words[0] = "./" + program
				}
			}
			return tuple(words)
		},
	}
}

func mapping(name string, field *map[string]string, check func(key, value string) error) attribute {
	return attribute{
		name:  name,
		shape: objectShape,
		set: func(value any) error {
			object, err := asObject(value)
			if err != nil || len(object) == 0 {
				return err
			}
			*field = map[string]string{}
			var wrong fraud.SettingErrors
			for _, key := range slices.Sorted(maps.Keys(object)) {
				s, err := asText(object[key])
				if err != nil {
					err = fmt.Errorf("%q: %w", key, err)
				} else {
					err = check(key, s)
				}
				if err != nil {
					wrong = append(wrong, fraud.SettingError{Path: key, Message: err.Error()})
				}
				(*field)[key] = s
			}
			if wrong != nil {
				return wrong
			}
			return nil
		},
		get: func() cty.Value {
			object := map[string]cty.Value{}
			for key, s := range *field {
				object[key] = cty.StringVal(s)
			}
			return cty.ObjectVal(object)
		},
	}
}

// settings is an object that only a plugin understands, kept as JSON.
func settings(name string, field *[]byte) attribute {
	return attribute{
		name:  name,
		shape: objectShape,
		set: func(value any) error {
			object, err := asObject(value)
			if len(object) > 0 {
				*field, err = json.Marshal(object)
			}
			return err
		},
		get: func() cty.Value {
			var object ctyjson.SimpleJSONValue
			if json.Unmarshal(*field, &object) != nil {
				return cty.EmptyObjectVal // there are no settings
			}
			return object.Value
		},
	}
}

func tuple(texts []string) cty.Value {
	items := make([]cty.Value, len(texts))
	for i, s := range texts {
		items[i] = cty.StringVal(s)
	}
	return cty.TupleVal(items)
}

func absolute(dir, path string) string {
	switch {
	case path == "":
		return ""
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// portable returns path in the form that stays right when dir is moved.
func portable(dir, path string) string {
	if rel, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}
