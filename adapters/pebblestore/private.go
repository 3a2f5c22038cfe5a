package pebblestore

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// makePrivate takes other users' access from what the store consists of, and from its folder unless
// that is also used for something else, as a home or /tmp would be.
func (s *Store) makePrivate() {
	paths := []string{filepath.Join(s.dir, pebbleFolder), filepath.Join(s.dir, cardKeyFile)}
	entries, err := os.ReadDir(s.dir)
	shared := err != nil || slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return !slices.Contains([]string{pebbleFolder, cardKeyFile, "control.sock", "lost+found"}, e.Name())
	})
	if info, err := os.Stat(s.dir); err == nil && !shared && info.Mode()&fs.ModeSticky == 0 {
		paths = append(paths, s.dir)
	} else if err == nil && info.Mode()&0o022 != 0 {
		s.log.Warn("other users can write to the state folder; give fraudd a folder of its own", "path", s.dir)
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || info.Mode()&0o077 == 0 {
			continue
		}
		// A mounted volume often belongs to someone else, and has to stay usable.
		if err := os.Chmod(path, info.Mode()&^0o077); err != nil {
			s.log.Warn("other users have access to the state; have its owner run chmod go= on it", "error", err)
		} else {
			s.log.Debug("took away other users' access", "path", path)
		}
	}
}
