// Package policy turns probabilities into decisions.
package policy

import (
	"fmt"
	"slices"
)

// Mode says how readily payments are flagged.
type Mode string

// The modes. Standard balances precision and recall, Conservative flags more,
// and Strict flags fewer.
const (
	Standard     Mode = "standard"
	Conservative Mode = "conservative"
	Strict       Mode = "strict"
)

// Modes lists every mode, the default first.
func Modes() []Mode { return []Mode{Standard, Conservative, Strict} }

// ParseMode returns the mode of that name.
func ParseMode(s string) (Mode, error) {
	if i := slices.Index(Modes(), Mode(s)); i >= 0 {
		return Modes()[i], nil
	}
	return "", fmt.Errorf("unknown mode %.40q; use %q, %q or %q", s, Standard, Conservative, Strict)
}
