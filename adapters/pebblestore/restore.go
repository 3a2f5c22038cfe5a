package pebblestore

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/fraudd/fraudd/adapters/internal/codec"
	"github.com/fraudd/fraudd/ports"
)

// restoringName is that of a file which is there from the start of a restore to its end.
func (s *Store) restoringName() string { return s.files.PathJoin(s.dir, pebbleFolder, "RESTORING") }

func (s *Store) isPartlyRestored() (bool, error) {
	_, err := s.files.Stat(s.restoringName())
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return true, err
}

// BeginRestore gives an empty store another card key, and keeps it from being opened for anything
// else until EndRestore. It first deletes what an unfinished restore has left.
func (s *Store) BeginRestore(ctx context.Context, cardKey []byte) error {
	partly, err := s.isPartlyRestored()
	if partly && err == nil {
		err = s.Forget(ctx, time.Unix(0, codec.EndOfTime.Time))
	}
	if err != nil {
		return err
	}
	return s.call(ctx, func() error {
		if page, err := readPage(s.db, ports.Scope{}, 1); err != nil {
			return err
		} else if len(page) > 0 {
			return errors.New("it already holds payments; restore into a new folder")
		}
		if err := s.writeFile(s.restoringName(), nil); err != nil {
			return err
		}
		return s.setCardKey(cardKey)
	})
}

// EndRestore declares the store whole.
func (s *Store) EndRestore(ctx context.Context) error {
	return s.call(ctx, func() error {
		if err := s.files.Remove(s.restoringName()); err != nil {
			return err
		}
		return syncFolder(s.files, s.files.PathDir(s.restoringName()))
	})
}
