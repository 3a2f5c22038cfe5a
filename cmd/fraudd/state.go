package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fraudd/fraudd/adapters/control"
	"github.com/fraudd/fraudd/adapters/pebblestore"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// withState adds the flag that names the state folder.
func (s *settings) withState(usage string) *settings {
	s.text("state-dir", "store.dir", usage+" (default ~/.local/state/fraudd)")
	return s
}

const (
	keepsState   = "the `DIR` that keeps decisions and labels"
	onlyKeyOfDir = "the `DIR` whose key lets card numbers in lists meet their hashes in an export"
)

// stateDir is by default that of the XDG Base Directory Specification.
func (a *app) stateDir() (string, error) {
	if a.Store.Dir != "" {
		return a.Store.Dir, nil
	}
	if base := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "fraudd"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w; name a folder for the state with --state-dir", err)
	}
	return filepath.Join(home, ".local", "state", "fraudd"), nil
}

// store is where a config says that decisions are kept.
type store interface {
	ports.Store
	CardKey() []byte
	// String says where, with no secret.
	String() string
}

// purpose is what a store is opened for.
type purpose int

const (
	toRead purpose = iota
	toImport
	toServe
)

func (a *app) openStore(purpose purpose) (store, error) {
	dir, err := a.stateDir()
	if err != nil {
		return nil, err
	}
	store, err := pebblestore.Open(dir, pebblestore.Options{Logger: a.log.Named("store"), ReadOnly: purpose == toRead})
	if errors.Is(err, pebblestore.ErrInUse) { // whose remedy is another folder
		return nil, fmt.Errorf("%w with --state-dir", err)
	} else if err != nil {
		return nil, err
	}
	return store, nil
}

// serveControl lets commands reach a store that the daemon has to itself.
func (a *app) serveControl(store store) (stop func(), err error) {
	return control.Serve(store.String(), exportFrom(store))
}

// mask returns that of the state folder, whose key only lists and rules have any use for. Failing
// that any key will do, since its hashes are never kept.
func (a *app) mask() (fraud.Mask, error) {
	if a.cardKey != nil {
		return fraud.NewMask(a.cardKey), nil
	}
	standIn := fraud.NewMask([]byte("no state folder"))
	dir, _ := a.stateDir()
	if dir == "" || len(a.Rules)+len(a.Features) == 0 {
		return standIn, nil
	}
	key, err := pebblestore.ReadCardKey(dir)
	if errors.Is(err, os.ErrPermission) || err == nil && key == nil { // another user's daemon may have it
		return standIn, nil
	}
	return fraud.NewMask(key), err
}
