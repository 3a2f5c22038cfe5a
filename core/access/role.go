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

// ParseRole takes the name of a role that a key can be given.
func ParseRole(word string) (Role, error) {
	known := []string{string(Decide), string(Label), string(Read), string(Admin)}
	if !slices.Contains(known, word) {
		return "", fmt.Errorf("unknown role %.12q%s", word, cmp.Or(name.DidYouMean(word, known), "; use decide, label, read or admin"))
	}
	return Role(word), nil
}

// Works reports whether requests that need the role are work, which may be large and is shed
// under overload. The rest are how an operator sees and mends that.
func (r Role) Works() bool { return r == Decide || r == Label || r == Read }
