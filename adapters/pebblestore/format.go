package pebblestore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"

	"github.com/cockroachdb/pebble/v2"

	"github.com/fraudd/fraudd/ports"
)

const (
	// The format has a file of its own, so that a newer store is refused before Pebble touches it.
	formatFile = "FORMAT"
	// Format 1 lacks the table of open reviews.
	format = 2
)

func (s *Store) formatName() string { return s.files.PathJoin(s.dir, pebbleFolder, formatFile) }

// readFormat returns 0 if there is no store yet.
func (s *Store) readFormat() (int, error) {
	text, err := readFile(s.files, s.formatName())
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	found, err := strconv.Atoi(string(bytes.TrimSpace(text)))
	switch {
	case err != nil || found < 1:
		return 0, fmt.Errorf("%s is damaged: it holds no format version; restore the folder from a backup", s.formatName())
	case found > format:
		return 0, fmt.Errorf("it has format %d, and this fraudd reads only up to %d; upgrade fraudd", found, format)
	}
	return found, nil
}

// upgrade names the new format last. Until then the store is a sound one of the old.
func (s *Store) upgrade(from int) error {
	if from == format {
		return nil
	}
	if from == 1 {
		s.log.Info("upgrading the store, which an older fraudd will then refuse", "from", from, "to", format)
		if err := s.indexReviews(context.Background()); err != nil {
			return fmt.Errorf("upgrading it from format %d: %w", from, err)
		}
	}
	return s.writeFile(s.formatName(), fmt.Appendln(nil, format))
}

// indexReviews starts afresh, since an older fraudd may have written after an attempt was cut short.
func (s *Store) indexReviews(ctx context.Context) error {
	if err := s.db.DeleteRange([]byte{reviewTable}, []byte{reviewTable + 1}, pebble.Sync); err != nil {
		return err
	}
	const batchLength = 1024
	batch := s.db.NewBatch()
	for r, err := range s.Scan(ctx, ports.Scope{}) {
		if err == nil && batch.Count() == batchLength {
			err, batch = s.commit(ctx, batch, 0, nil), s.db.NewBatch()
		}
		if err != nil {
			return err
		} else if r.IsOpenReview() {
			putReview(batch, r)
		}
	}
	return s.commit(ctx, batch, 0, nil)
}
