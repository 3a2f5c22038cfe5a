// Package name checks and compares the names that people type: of columns, settings and scorers.
package name

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

var pattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)

// Valid reports whether a scorer or a plugin can have this name. Such a name is part of a
// key, so it has no dot, and it is safe in a path, a shell and source code.
func Valid(name string) bool { return pattern.MatchString(name) }

// Fold returns the form in which names are compared, since letter case and
// surrounding space do not make another column.
func Fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// Nearest returns the known name that name is likeliest to be a slip for, if any
// is close enough.
func Nearest(name string, known []string) (string, bool) {
	typed := Fold(name)
	limit := min(1+len(typed)/4, len(typed)-1, 3)
	best, found := "", false
	for _, candidate := range known {
		if len(typed) > len(candidate)+limit {
			continue // spares a long comparison that cannot succeed
		}
		d := levenshtein.Distance(typed, Fold(candidate), nil)
		if d == 2 && slices.Equal(slices.Sorted(slices.Values([]rune(typed))), slices.Sorted(slices.Values([]rune(Fold(candidate))))) {
			d = 1 // two letters that changed places are one slip
		}
		if d <= limit {
			best, found, limit = candidate, true, d-1
		}
	}
	return best, found
}

// DidYouMean returns `; did you mean "x"?` to end an error about name, or "" if
// no known name is near.
func DidYouMean(name string, known []string) string {
	if near, ok := Nearest(name, known); ok {
		return fmt.Sprintf("; did you mean %q?", near)
	}
	return ""
}
