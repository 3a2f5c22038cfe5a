package pebblestore

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

const (
	cardKeyFile = "card.key"
	cardKeySize = 32
)

// CardKey returns the secret with which card numbers are hashed. It never changes.
func (s *Store) CardKey() []byte { return bytes.Clone(s.cardKey) }

// ReadCardKey returns the card key in dir, or nil if there is none. The store may be in use.
func ReadCardKey(dir string) ([]byte, error) { return readCardKey(vfs.Default, dir) }

func readCardKey(files vfs.FS, dir string) ([]byte, error) {
	name := files.PathJoin(dir, cardKeyFile)
	text, err := readFile(files, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	key, err := hex.DecodeString(string(bytes.TrimSpace(text)))
	if err != nil || len(key) != cardKeySize {
		return nil, fmt.Errorf("%s is damaged: it must hold %d hexadecimal digits; restore it from a backup", name, 2*cardKeySize)
	}
	return key, nil
}

func (s *Store) writeCardKey(key []byte) error {
	return s.writeFile(s.files.PathJoin(s.dir, cardKeyFile), append(hex.AppendEncode(nil, key), '\n'))
}

// loadCardKey finds or makes the key, and holds the store to the first that it had.
func (s *Store) loadCardKey() error {
	name := s.files.PathJoin(s.dir, cardKeyFile)
	key, err := readCardKey(s.files, s.dir)
	if err != nil {
		return err
	}
	known, err := s.get(cardKeyDigestKey)
	if err != nil {
		return err
	}
	const remedy = "restore it from a backup, since no other key matches cards to their history"
	if key == nil {
		if known != nil {
			return fmt.Errorf("%s is missing; %s", name, remedy)
		}
		key = make([]byte, cardKeySize)
		rand.Read(key)
		if err := s.writeCardKey(key); err != nil {
			return err
		}
	}
	s.cardKey = key
	digest := sha256.Sum256(key)
	if known == nil {
		return s.db.Set([]byte(cardKeyDigestKey), digest[:], pebble.Sync)
	}
	if !bytes.Equal(known, digest[:]) {
		return fmt.Errorf("%s is not the key that this store was made with; %s", name, remedy)
	}
	return nil
}
