package config

import "time"

// Store says where decisions are kept, and for how long.
type Store struct {
	// Dir is "" for the default folder.
	Dir string
	// Retention is 0 for ever.
	Retention time.Duration
}

func storeBlock(s *Store, dir string) blockType {
	return single("store",
		path("dir", &s.Dir, dir),
		duration("retention", &s.Retention).or("0s"),
	)
}
