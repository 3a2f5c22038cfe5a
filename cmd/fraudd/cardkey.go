package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/fraudd/fraudd/adapters/pebblestore"
	"github.com/fraudd/fraudd/adapters/valkeystore"
	"github.com/fraudd/fraudd/core/fraud"
)

// mask returns that of the store, whose key only lists and rules have any use for. Where there is
// no store any key will do, since its hashes are never kept.
func (a *app) mask() (_ fraud.Mask, err error) {
	key := a.cardKey
	if key == nil && len(a.Rules)+len(a.Features) > 0 {
		key, err = a.storedCardKey()
	}
	if key == nil {
		key = []byte("no state folder")
	}
	return fraud.NewMask(key), err
}

// storedCardKey returns nil if there is none to be had.
func (a *app) storedCardKey() ([]byte, error) {
	if a.Store.Valkey != "" {
		store, err := a.openValkey(toRead)
		switch {
		case errors.Is(err, valkeystore.ErrNoStore):
			return nil, nil
		case err != nil && a.cmd.Flags().Lookup("valkey") != nil:
			return nil, fmt.Errorf(`%w; to do without its card key, add --valkey ""`, err)
		case err != nil:
			return nil, fmt.Errorf("the rules and features need the store's card key: %w", err)
		}
		return store.CardKey(), store.Close()
	}
	dir, _ := a.stateDir()
	if dir == "" {
		return nil, nil
	}
	key, err := pebblestore.ReadCardKey(dir)
	if errors.Is(err, os.ErrPermission) { // another user's daemon may have it
		return nil, nil
	}
	return key, err
}
