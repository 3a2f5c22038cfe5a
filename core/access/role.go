// Package access says who may ask what of a daemon, and how much at once.
package access

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fraudd/fraudd/core/name"
)

// Role is something that a key allows.
type Role string

// The roles. What is open to Anyone needs no key, and every key has AnyKey.
const (
	Anyone Role = ""
	AnyKey Role = "any"
	Decide Role = "decide"
	Label  Role = "label"
	Read   Role = "read"
	Admin  Role = "admin"
)

// Roles lists those that a key can be given.
func Roles() []Role { return []Role{Decide, Label, Read, Admin} }

// ParseRole takes the name of one of [Roles].
func ParseRole(word string) (Role, error) {
	var known []string
	for _, role := range Roles() {
		known = append(known, string(role))
	}
	if !slices.Contains(known, word) {
		return "", fmt.Errorf("unknown role %.12q%s", word, cmp.Or(name.DidYouMean(word, known), "; use decide, label, read or admin"))
	}
	return Role(word), nil
}

// Works reports whether requests that need the role are work, which may be large and is shed
// under overload. The rest are how an operator sees and mends that.
func (r Role) Works() bool { return r == Decide || r == Label || r == Read }
