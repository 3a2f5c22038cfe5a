// Package pebblestore is the embedded [ports.Store]: a Pebble database in a folder that one
// process has to itself.
package pebblestore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/hashicorp/go-hclog"

	"github.com/fraudd/fraudd/adapters/internal/codec"
	"github.com/fraudd/fraudd/ports"
)

const (
	pebbleFolder = "store"

	// patience is how long a small commit, or Close, waits for the disk.
	patience = 5 * time.Second
)

// ErrInUse says that the store is open elsewhere, in this process or another.
var ErrInUse = errors.New("it is in use by another fraudd")

// Options says how to open a store. Its zero value is valid.
type Options struct {
	Logger hclog.Logger
	// FS is nil for the real file system.
	FS vfs.FS
	// ReadOnly writes nothing, and so works on a full disk. It refuses a folder with no store,
	// and does without a card key that is missing or wrong. It leaves an older format as it is, and has no Reviews.
	ReadOnly bool
	// Restore also opens a store whose restore did not finish.
	Restore bool
}

// Store is an open store. One that fails to write its log stays failed until it is opened again.
type Store struct {
	*guard
	files vfs.FS
	space *space
	db    *pebble.DB
	// queue is nil if the store is read-only.
	queue    *queue
	cardKey  []byte
	editions codec.Editions
	// savedEditions is the set of the ids that are known to be on disk.
	savedEditions sync.Map
	// forgetting is held by the one Forget that may run.
	forgetting chan struct{}
	drafting   sync.Mutex
	close      func() error
}

var _ ports.Store = (*Store)(nil)

// Open opens the store in dir, making both if need be.
func Open(dir string, opts Options) (*Store, error) {
	s := &Store{
		guard:      newGuard(filepath.Clean(dir), cmp.Or(opts.Logger, hclog.NewNullLogger())),
		files:      cmp.Or[vfs.FS](opts.FS, diskFS{vfs.Default}),
		forgetting: make(chan struct{}, 1),
	}
	if err := s.open(opts); errors.Is(err, syscall.ENOSPC) {
		return nil, fmt.Errorf("cannot open the store in %s: %w; free some space on its disk", dir, err)
	} else if err != nil {
		return nil, fmt.Errorf("cannot open the store in %s: %w", dir, err)
	}
	return s, nil
}

func (s *Store) open(opts Options) error {
	folder := s.files.PathJoin(s.dir, pebbleFolder)
	if _, err := s.files.Stat(s.formatName()); opts.ReadOnly && errors.Is(err, fs.ErrNotExist) {
		return errors.New("there is none; name the folder that `fraudd serve` or `fraudd import` was given")
	}
	if err := makeFolder(s.files, folder); err != nil {
		return err
	}
	lock, err := s.files.Lock(s.files.PathJoin(folder, "LOCK"))
	if errors.Is(err, syscall.EAGAIN) {
		return fmt.Errorf("%w; stop that one, or choose another folder", ErrInUse)
	} else if err != nil {
		return err
	}
	if opts.FS == nil && !opts.ReadOnly {
		s.makePrivate()
	}
	s.close = sync.OnceValue(func() error { return s.release(lock) })
	s.space = newSpace(s.files, s.dir)
	if err := s.call(context.Background(), func() error { return s.load(folder, opts) }); err != nil {
		_ = s.Close() // It could only repeat the error.
		return err
	}
	s.opened.Store(true)
	go s.space.watch(s.closing)
	return nil
}

func (s *Store) load(folder string, opts Options) error {
	found, err := s.readFormat()
	if err != nil {
		return err
	}
	partly, err := s.isPartlyRestored()
	if err != nil {
		return err
	} else if partly && !opts.Restore {
		return errors.New("a restore into it did not finish; run `fraudd restore` again, or delete the folder")
	}
	options := s.pebbleOptions()
	options.ErrorIfNotExists, options.ReadOnly = found > 0, opts.ReadOnly
	if s.db, err = pebble.Open(folder, options); err != nil {
		return err
	}
	if opts.ReadOnly {
		s.cardKey, _, _ = s.findCardKey() // which an export has no use for
		return nil
	}
	if err := s.upgrade(found); err != nil {
		return err
	}
	if s.queue, err = loadQueue(s.db); err != nil || partly {
		return err
	}
	return s.loadCardKey()
}

// String returns the folder.
func (s *Store) String() string { return s.dir }

// Ready fails while the disk is nearly full or stuck, and for good once the store has failed.
func (s *Store) Ready() error {
	if err := s.usable(); err != nil {
		return err
	}
	return s.space.need(s.space.reserve)
}

// Close frees the folder within seconds, even if the store has failed, which it then reports.
func (s *Store) Close() error { return s.close() }

func (s *Store) release(lock io.Closer) error {
	err := s.shut(patience, func() error {
		if s.db == nil {
			return nil
		}
		return s.db.Close()
	})
	return errors.Join(err, lock.Close())
}
