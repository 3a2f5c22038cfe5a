package config

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/fraudd/fraudd/core/access"
)

// MaxDrainDelay is the longest [Server.DrainDelay].
const MaxDrainDelay = 30 * time.Second

// Server says where a daemon listens, and on what terms.
type Server struct {
	// HTTP and GRPC are addresses, as HOST:PORT.
	HTTP, GRPC string
	// TLSCert, TLSKey and ClientCA are PEM files, or "".
	TLSCert, TLSKey, ClientCA string
	// Rules has only the keys of the server block. [Config.Access] has them all.
	access.Rules
	DrainDelay time.Duration
}

func serverBlock(s *Server, dir string) blockType {
	return single("server",
		text("http", &s.HTTP, parseAddress).or("127.0.0.1:8410"),
		text("grpc", &s.GRPC, parseAddress).or("127.0.0.1:8411"),
		path("tls_cert", &s.TLSCert, dir),
		path("tls_key", &s.TLSKey, dir),
		path("client_ca", &s.ClientCA, dir),
		listOf("keys", &s.Keys, parseKey, FormatKey),
		listOf("hosts", &s.Hosts, parseHost, strings.ToLower),
		limit("max_in_flight", &s.MaxInFlight, access.DefaultMaxInFlight),
		limit("max_connections", &s.MaxConnections, access.DefaultMaxConnections),
		scalar("drain_delay", &s.DrainDelay, parseDrainDelay, formatDuration).or("0s"),
	)
}

// limit leaves its field 0 unless it is set.
func limit(name string, field *int, example int) attribute {
	return attribute{
		name: name,
		set: scalar(name, field, func(s string) (int, error) {
			n, err := strconv.Atoi(s)
			if err != nil || n < 1 || n > 1e6 {
				return 0, fmt.Errorf("%q is not a limit; write a whole number from 1 to 1000000, as in %d", s, example)
			}
			return n, nil
		}, nil).set,
		get: func() cty.Value {
			if *field == 0 {
				return cty.StringVal("")
			}
			return cty.NumberIntVal(int64(*field))
		},
	}
}

func parseDrainDelay(s string) (time.Duration, error) {
	d, err := parseDuration(s)
	if d > MaxDrainDelay {
		return 0, fmt.Errorf("%q is too long; use at most %q", s, MaxDrainDelay)
	}
	return d, err
}

var hostPattern = regexp.MustCompile(`^[\w.-]+$`)

func parseHost(s string) (string, error) {
	if _, err := netip.ParseAddr(s); err != nil && !hostPattern.MatchString(s) {
		return "", fmt.Errorf(`%q is not a host; write a name with no scheme or port, as in "fraudd.internal"`, s)
	}
	return strings.ToLower(s), nil
}

func keyBlocks(keys *[]access.Key) blockType {
	return labelled("key", keys, func(k *access.Key) *string { return &k.Name }, func(k *access.Key) []attribute {
		return []attribute{
			scalar("sha256", &k.Digest, parseKeyDigest, func(d access.Digest) string { return hex.EncodeToString(d[:]) }),
			listOf("roles", &k.Roles, access.ParseRole, func(r access.Role) string { return string(r) }),
		}
	})
}

// parseKeyDigest and parseKey do not repeat their text, which may be a secret put there by mistake.
func parseKeyDigest(s string) (access.Digest, error) {
	digest, err := hex.DecodeString(s)
	if err != nil || len(digest) != len(access.Digest{}) {
		return access.Digest{}, errors.New("it is not a SHA-256 digest; write the 64 hex digits that fraudd key new prints, and not the secret")
	}
	return access.Digest(digest), nil
}

func parseKey(s string) (key access.Key, err error) {
	parts := strings.Split(s, ":")
	if len(parts) != 3 {
		return key, errors.New("it is not a key; write NAME:ROLE+ROLE:SHA256, as fraudd key new prints it")
	}
	for word := range strings.FieldsFuncSeq(parts[1], func(r rune) bool { return r == '+' }) {
		role, err := access.ParseRole(word)
		if err != nil {
			return key, err
		}
		key.Roles = append(key.Roles, role)
	}
	if key.Digest, err = parseKeyDigest(parts[2]); err == nil {
		key.Name, err = parseName(parts[0])
	}
	return key, err
}

// FormatKey writes a key as an item of the server's keys, which a variable can hold.
func FormatKey(key access.Key) string {
	var roles []string
	for _, role := range key.Roles {
		roles = append(roles, string(role))
	}
	return fmt.Sprintf("%s:%s:%x", key.Name, strings.Join(roles, "+"), key.Digest)
}

// MarshalKey returns a key's block.
func MarshalKey(key access.Key) ([]byte, error) {
	_, err := parseName(key.Name)
	return marshal([]blockType{keyBlocks(&[]access.Key{key})}), err
}

// Access returns the server's rules, with the keys of the blocks too.
func (c *Config) Access() access.Rules {
	rules := c.Server.Rules
	rules.Keys = slices.Concat(c.Keys, rules.Keys)
	return rules
}

// ServerProblem places an objection to an attribute of the server block.
func (c *Config) ServerProblem(err error, attribute string) Problem {
	return Problem{c.places.of("server", attribute), fmt.Sprintf("server: %s: %v", attribute, err)}
}

func (l *loader) checkServer(c *Config) {
	s := &c.Server
	if s.HTTP == s.GRPC && !strings.HasSuffix(s.HTTP, ":0") {
		at := cmp.Or(c.places["server.grpc"], c.places["server.http"])
		l.problems.add(at, "HTTP and gRPC would both listen on %s; give each its own port", s.HTTP)
	}
	if (s.TLSCert == "") != (s.TLSKey == "") || s.ClientCA != "" && s.TLSCert == "" {
		at := cmp.Or(c.places["server.tls_cert"], c.places["server.tls_key"], c.places["server.client_ca"])
		l.problems.add(at, "server: TLS needs both tls_cert and tls_key; name the PEM file of each")
	}
}

func (l *loader) checkKeys(c *Config) {
	keys := c.Access().Keys
	for i, key := range keys {
		at := c.places.of("server", "keys")
		if i < len(c.Keys) {
			at = c.places.of("key", key.Name)
			if _, written := c.places[join("key", key.Name, "sha256")]; !written {
				l.problems.add(at, "key %q: there is no sha256; have fraudd key new %[1]s print the whole block", key.Name)
			}
		}
		for _, other := range keys[:i] {
			if strings.EqualFold(other.Name, key.Name) {
				l.problems.add(at, "key %q: the name is already taken; rename or remove one of them", key.Name)
			} else if other.Digest == key.Digest && key.Digest != (access.Digest{}) {
				l.problems.add(at, "key %q: it has the same secret as %q; make another with fraudd key new", key.Name, other.Name)
			}
		}
	}
}
