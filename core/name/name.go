// Package name compares the names that people type: of columns, settings and scorers.
package name

import (
	"fmt"
	"strings"

	"github.com/agext/levenshtein"
)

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
		if d := levenshtein.Distance(typed, Fold(candidate), nil); d <= limit {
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
