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

// CardKey returns the secret with which card numbers are hashed. Only a restore changes it.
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

// findCardKey holds the store to the first key that it had, if it is bound to one yet.
func (s *Store) findCardKey() (key []byte, bound bool, err error) {
	if key, err = readCardKey(s.files, s.dir); err != nil {
		return nil, false, err
	}
	known, err := s.get(cardKeyDigestKey)
	if err != nil || known == nil {
		return key, false, err
	}
	const remedy = "restore it from a backup, since no other key matches cards to their history"
	name, digest := s.files.PathJoin(s.dir, cardKeyFile), sha256.Sum256(key)
	if key == nil {
		return nil, true, fmt.Errorf("%s is missing; %s", name, remedy)
	} else if !bytes.Equal(known, digest[:]) {
		return nil, true, fmt.Errorf("%s is not the key that this store was made with; %s", name, remedy)
	}
	return key, true, nil
}

// loadCardKey finds or makes the key.
func (s *Store) loadCardKey() error {
	key, bound, err := s.findCardKey()
	if s.cardKey = key; err != nil || bound {
		return err
	}
	if key != nil {
		return s.bindCardKey()
	}
	key = make([]byte, cardKeySize)
	rand.Read(key)
	return s.setCardKey(key)
}

func (s *Store) setCardKey(key []byte) error {
	if err := s.writeFile(s.files.PathJoin(s.dir, cardKeyFile), append(hex.AppendEncode(nil, key), '\n')); err != nil {
		return err
	}
	s.cardKey = key
	return s.bindCardKey()
}

func (s *Store) bindCardKey() error {
	digest := sha256.Sum256(s.cardKey)
	return s.db.Set([]byte(cardKeyDigestKey), digest[:], pebble.Sync)
}
