package access

import (
	"crypto/rand"
	"crypto/sha256"
	"slices"
)

// Key is all that a daemon knows of a caller.
type Key struct {
	Name   string
	Digest Digest
	Roles  []Role
}

// Digest is the SHA-256 of a secret. A secret is random, so it needs no salt and no slow hash.
type Digest [sha256.Size]byte

// NewKey returns a key, and its secret of 128 random bits.
func NewKey(name string, roles []Role) (key Key, secret string) {
	secret = "fraudd_" + rand.Text()
	return Key{Name: name, Digest: sha256.Sum256([]byte(secret)), Roles: roles}, secret
}

// Allows reports whether the key has a role.
func (k *Key) Allows(role Role) bool {
	return role == AnyKey || slices.Contains(k.Roles, role) || slices.Contains(k.Roles, Admin)
}
