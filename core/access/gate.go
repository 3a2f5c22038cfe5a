package access

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync/atomic"
)

// The reasons for which a gate refuses.
var (
	ErrUnknown    = errors.New("no valid key")
	ErrForbidden  = errors.New("not allowed")
	ErrOverloaded = errors.New("the daemon is overloaded")
	ErrStopping   = errors.New("the daemon is stopping")

	errNoKey    = fmt.Errorf(`%w: send the header "Authorization: Bearer SECRET", with a secret from fraudd key new`, ErrUnknown)
	errWrongKey = fmt.Errorf("%w: the secret is not that of any key in the daemon's config", ErrUnknown)
)

// The limits that [Rules] have by default.
const (
	DefaultMaxInFlight    = 512
	DefaultMaxConnections = 4096
)

// Rules are what a gate enforces. With no keys, every caller has every role.
type Rules struct {
	Keys []Key
	// Hosts are the names, beyond those of loopback, under which a browser may know the daemon.
	Hosts []string
	// MaxInFlight is for all servers together, and MaxConnections for each. 0 means the default.
	MaxInFlight, MaxConnections int
}

// Gate is shared by a daemon's servers. It takes no lock unless it is crowded.
type Gate struct {
	rules    atomic.Pointer[edition]
	draining atomic.Bool
	// requests and bytes are what tickets hold.
	requests, bytes atomic.Int64
	throttle        throttle
	refusals        pacer
}

type edition struct {
	Rules
	keys     map[Digest]*Key
	replaced chan struct{}
}

// NewGate returns a gate with rules in force.
func NewGate(rules Rules) *Gate {
	g := new(Gate)
	g.Enforce(rules)
	return g
}

// Enforce puts other rules in force.
func (g *Gate) Enforce(rules Rules) {
	rules.MaxInFlight = cmp.Or(rules.MaxInFlight, DefaultMaxInFlight)
	rules.MaxConnections = cmp.Or(rules.MaxConnections, DefaultMaxConnections)
	next := &edition{Rules: rules, keys: make(map[Digest]*Key), replaced: make(chan struct{})}
	for _, key := range rules.Keys {
		next.keys[key.Digest] = &key
	}
	if old := g.rules.Swap(next); old != nil {
		close(old.replaced)
	}
}

// Rules returns those in force, which must not be changed.
func (g *Gate) Rules() *Rules { return &g.rules.Load().Rules }

// Replaced is closed once the rules now in force no longer are.
func (g *Gate) Replaced() <-chan struct{} { return g.rules.Load().replaced }

// Authorize checks the value of an Authorization header against a role. It returns the caller's
// key even beside [ErrForbidden], and nil if none was needed.
func (g *Gate) Authorize(header []byte, role Role) (*Key, error) {
	keys := g.rules.Load().keys
	if len(keys) == 0 || role == Anyone {
		return nil, nil
	}
	scheme, secret, _ := bytes.Cut(header, []byte(" "))
	if secret = bytes.TrimSpace(secret); len(secret) == 0 || !bytes.EqualFold(scheme, []byte("Bearer")) {
		return nil, errNoKey
	}
	// The time that this takes can tell of a digest at most, and so nothing of a secret.
	key := keys[sha256.Sum256(secret)]
	if key == nil {
		return nil, errWrongKey
	} else if !key.Allows(role) {
		return key, fmt.Errorf("%w: the key %q lacks the role %q; add it to that key's roles, or use another", ErrForbidden, key.Name, role)
	}
	return key, nil
}

// Drain has the daemon say that it is not ready, although it still answers.
func (g *Gate) Drain() { g.draining.Store(true) }

// Ready returns [ErrStopping] once the gate drains.
func (g *Gate) Ready() error {
	if g.draining.Load() {
		return ErrStopping
	}
	return nil
}
