package config

import (
	"strings"
	"time"
)

// Store says where decisions are kept, and for how long.
type Store struct {
	// Dir is "" for the default folder. It is not used if there is a Valkey.
	Dir string
	// Retention is 0 for ever.
	Retention time.Duration

	// Valkey is "" or a URL, which may hold a password.
	Valkey string
	// ValkeyPrefix is "" for the default one, and ValkeyCA is "" for the system's authorities.
	ValkeyPrefix, ValkeyCA string
	// ValkeyAcceptLoss allows servers that do not sync each write to disk.
	ValkeyAcceptLoss bool
}

func storeBlock(s *Store, dir string) blockType {
	verbatim := func(s string) (string, error) { return s, nil }
	return single("store",
		path("dir", &s.Dir, dir),
		duration("retention", &s.Retention).or("0s"),
		text("valkey", &s.Valkey, verbatim),
		text("valkey_prefix", &s.ValkeyPrefix, verbatim),
		path("valkey_ca", &s.ValkeyCA, dir),
		boolean("valkey_accept_loss", &s.ValkeyAcceptLoss).or("false"),
	)
}

func (s Store) mayHoldSecrets() bool { return strings.Contains(s.Valkey, "@") }
