package sdk

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/fraudd/fraudd/core/name"
)

// configure decodes settings over the plugin's defaults and returns every
// objection. A setting that is objected to keeps its default, so that the
// [Validator] can still judge the others.
func configure(s any, settings []byte) SettingErrors {
	problems := decode(reflect.ValueOf(s).Elem(), settings, "")
	if validator, ok := s.(Validator); ok {
		undecoded := problems
		for _, problem := range validator.Validate() {
			if !slices.ContainsFunc(undecoded, func(p SettingError) bool { return p.Path == problem.Path }) {
				problems = append(problems, problem)
			}
		}
	}
	return problems
}

// decode does what json.Unmarshal does, but goes on past a mistake and knows where
// each one is.
func decode(v reflect.Value, raw json.RawMessage, path string) SettingErrors {
	if string(raw) == "null" {
		return nil
	}
	switch v.Addr().Interface().(type) {
	case json.Unmarshaler, encoding.TextUnmarshaler, *[]byte:
		return decodeWhole(v, raw, path)
	}
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return decode(v.Elem(), raw, path)
	case reflect.Struct:
		return decodeStruct(v, raw, path)
	case reflect.Slice, reflect.Array:
		return decodeList(v, raw, path)
	case reflect.Map:
		if v.Type().Key().Kind() == reflect.String {
			return decodeMap(v, raw, path)
		}
	}
	return decodeWhole(v, raw, path)
}

func decodeWhole(v reflect.Value, raw json.RawMessage, path string) SettingErrors {
	err := json.Unmarshal(raw, v.Addr().Interface())
	if err == nil {
		return nil
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return mustBe(expected(mismatch), raw, path)
	}
	return SettingErrors{{Path: path, Message: fmt.Sprintf("setting %q: %v", path, err)}}
}

func decodeStruct(v reflect.Value, raw json.RawMessage, path string) (problems SettingErrors) {
	var given map[string]json.RawMessage
	if json.Unmarshal(raw, &given) != nil {
		return mustBe("a block", raw, path)
	}
	fields := fieldsOf(v)
	for _, key := range slices.Sorted(maps.Keys(given)) {
		at := step(path, key)
		if field, ok := fields[key]; ok {
			problems = append(problems, decode(field, given[key], at)...)
			continue
		}
		hint := remedy(key, slices.Sorted(maps.Keys(fields)))
		problems = append(problems, SettingError{Path: at, Message: fmt.Sprintf("unknown setting %q%s", at, hint)})
	}
	return problems
}

// decodeList replaces the whole default. A lone value is a list of one, since that
// is how a flag spells it.
func decodeList(v reflect.Value, raw json.RawMessage, path string) (problems SettingErrors) {
	var given []json.RawMessage
	if json.Unmarshal(raw, &given) != nil {
		if decode(reflect.New(v.Type().Elem()).Elem(), raw, path) != nil {
			return mustBe("a list", raw, path)
		}
		given = []json.RawMessage{raw}
	}
	list := reflect.New(v.Type()).Elem()
	if v.Kind() == reflect.Slice {
		list = reflect.MakeSlice(v.Type(), len(given), len(given))
	} else if len(given) != v.Len() {
		return mustBe(fmt.Sprintf("a list of %d", v.Len()), raw, path)
	}
	for i, element := range given {
		problems = append(problems, decode(list.Index(i), element, step(path, strconv.Itoa(i)))...)
	}
	if problems == nil {
		v.Set(list)
	}
	return problems
}

// decodeMap adds to the default entries.
func decodeMap(v reflect.Value, raw json.RawMessage, path string) (problems SettingErrors) {
	var given map[string]json.RawMessage
	if json.Unmarshal(raw, &given) != nil {
		return mustBe("a block", raw, path)
	}
	if v.IsNil() {
		v.Set(reflect.MakeMap(v.Type()))
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		entry := reflect.New(v.Type().Elem()).Elem()
		if wrong := decode(entry, given[key], step(path, key)); wrong != nil {
			problems = append(problems, wrong...)
		} else {
			v.SetMapIndex(reflect.ValueOf(key).Convert(v.Type().Key()), entry)
		}
	}
	return problems
}

// fieldsOf returns a struct's fields by their JSON names, with those of the
// structs that it embeds.
func fieldsOf(v reflect.Value) map[string]reflect.Value {
	fields, own := map[string]reflect.Value{}, map[string]reflect.Value{}
	for field, value := range v.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch inner := reflect.Indirect(value); {
		case key == "-":
		case key == "" && field.Anonymous && inner.Kind() == reflect.Struct:
			maps.Copy(fields, fieldsOf(inner))
		case field.IsExported():
			own[cmp.Or(key, field.Name)] = value
		}
	}
	maps.Copy(fields, own)
	return fields
}

func step(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

func remedy(unknown string, known []string) string {
	if len(known) == 0 {
		return "; there are none to set"
	}
	return cmp.Or(name.DidYouMean(unknown, known), "; the known ones are "+strings.Join(known, ", "))
}

func mustBe(want string, got json.RawMessage, path string) SettingErrors {
	subject := fmt.Sprintf("setting %q", path)
	if path == "" {
		subject = "the settings"
	}
	return SettingErrors{{Path: path, Message: fmt.Sprintf("%s must be %s, not %.60s", subject, want, got)}}
}

// expected names the type that was wanted, for someone who writes config and not Go.
func expected(mismatch *json.UnmarshalTypeError) string {
	t := mismatch.Type
	switch v := reflect.Zero(t); {
	case v.Kind() == reflect.Bool:
		return "true or false"
	case v.CanFloat() && strings.HasPrefix(mismatch.Value, "number"):
		return "a number of a smaller size"
	case v.CanFloat():
		return "a number"
	case v.CanInt() && t.Bits() == 64:
		return "a whole number"
	case v.CanInt():
		return fmt.Sprintf("a whole number from %d to %d", int64(-1)<<(t.Bits()-1), int64(1)<<(t.Bits()-1)-1)
	case v.CanUint() && t.Bits() == 64:
		return "a whole number from 0 up"
	case v.CanUint():
		return fmt.Sprintf("a whole number from 0 to %d", uint64(1)<<t.Bits()-1)
	case v.Kind() == reflect.Map:
		return "a block"
	}
	return "text in quotes"
}
