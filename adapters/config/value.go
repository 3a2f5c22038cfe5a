package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/knadh/koanf/v2"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
)

// asText also takes numbers and truth values, for the sake of `positive = 1`.
func asText(value any) (string, error) {
	switch value.(type) {
	case string, json.Number, bool:
		return fmt.Sprint(value), nil
	}
	return "", fmt.Errorf("found %s; write a single value", describe(value))
}

func asTexts(value any) ([]string, error) {
	items, ok := value.([]any)
	if !ok {
		return nil, fmt.Errorf(`found %s; write a list, as in ["a", "b"]`, describe(value))
	}
	var texts []string
	for i, item := range items {
		s, err := asText(item)
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
		texts = append(texts, s)
	}
	return texts, nil
}

func asObject(value any) (map[string]any, error) {
	object, ok := value.(map[string]any)
	if !ok {
		return nil, fmt.Errorf(`found %s; write an object, as in { name = "value" }`, describe(value))
	}
	return object, nil
}

func describe(value any) string {
	switch value.(type) {
	case nil:
		return "null"
	case []any:
		return "a list"
	case map[string]any:
		return "an object"
	}
	return "a single value"
}

func verbatim(s string) (string, error) { return s, nil }

func oneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(s string) (T, error) {
		if choice := T(strings.ToLower(s)); slices.Contains(choices, choice) {
			return choice, nil
		}
		return "", fmt.Errorf("unknown value %q%s", s, suggest(s, choices))
	}
}

func parseBool(s string) (bool, error) {
	b, err := strconv.ParseBool(s)
	if err != nil {
		return false, fmt.Errorf("unknown value %q; use true or false", s)
	}
	return b, nil
}

func parseOnFailure(s string) (fraud.Decision, error) {
	if strings.EqualFold(s, string(fraud.Legitimate)) {
		return "", errors.New(`a failure never passes as legitimate; use "review" or "fraudulent"`)
	}
	return oneOf(fraud.Review, fraud.Fraudulent)(s)
}

func parseName(s string) (string, error) {
	if !name.Valid(s) {
		return "", fmt.Errorf(`%q cannot be a name; use up to 64 ASCII letters, digits, "_" and "-", starting with a letter or digit`, s)
	}
	return s, nil
}

var digestPattern = regexp.MustCompile(`^[0-9A-Fa-f]{64}$`)

func parseDigest(s string) (string, error) {
	if !digestPattern.MatchString(s) {
		return "", fmt.Errorf("%q is not a SHA-256 digest; write the 64 hex digits that sha256sum prints", s)
	}
	return strings.ToLower(s), nil
}

func parseAddress(s string) (string, error) {
	_, port, err := net.SplitHostPort(s)
	if err != nil {
		return "", fmt.Errorf(`%q is not an address; write HOST:PORT, as in "127.0.0.1:8410"`, s)
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", fmt.Errorf("%q is not a port; use a number up to 65535, or 0 for any free one", port)
	}
	return s, nil
}

func parseZone(s string) (*time.Location, error) {
	location, err := time.LoadLocation(s)
	if err != nil {
		return nil, fmt.Errorf(`unknown time zone %q; use "UTC" or a name such as "Europe/Paris"`, s)
	}
	return location, nil
}

// parseDuration goes through koanf, whose durations may count days.
func parseDuration(s string) (time.Duration, error) {
	var d time.Duration
	k := koanf.New(delimiter)
	if k.Set("duration", s) != nil || k.Unmarshal("duration", &d) != nil {
		return 0, fmt.Errorf(`%q is not a duration; write a number and a unit, as in "50ms", "12h" or "7d"`, s)
	}
	if d < 0 {
		return 0, fmt.Errorf("%q is negative; drop the sign", s)
	}
	return d, nil
}

func formatDuration(d time.Duration) string {
	const day = 24 * time.Hour
	if d > 0 && d%day == 0 {
		return fmt.Sprintf("%dd", d/day)
	}
	return d.String()
}

func checkVariable(name, _ string) error {
	if name == "" || strings.Contains(name, "=") {
		return fmt.Errorf(`%q cannot name a variable; write NAME = "value"`, name)
	}
	return nil
}

func checkMapped(field, column string) error {
	if column == "" {
		return fmt.Errorf("%q has no column; name the one that holds it", field)
	}
	return nil
}
