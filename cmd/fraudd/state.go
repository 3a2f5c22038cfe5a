package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fraudd/fraudd/adapters/backup"
	"github.com/fraudd/fraudd/adapters/control"
	"github.com/fraudd/fraudd/adapters/pebblestore"
	"github.com/fraudd/fraudd/adapters/valkeystore"
	"github.com/fraudd/fraudd/ports"
)

// withState adds the flags that say where the store is.
func (s *settings) withState(usage string) *settings {
	s.text("state-dir", "store.dir", usage+" (default ~/.local/state/fraudd)")
	s.text("valkey", "store.valkey", "the `URL` of a Valkey server or cluster to use instead of a state folder")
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
	backup.Source
	backup.Target
	// String says where, with no secret.
	String() string
}

// purpose is what a store is opened for.
type purpose = valkeystore.Purpose

const (
	toRead    = valkeystore.ToRead
	toImport  = valkeystore.ToImport
	toRestore = valkeystore.ToRestore
	toServe   = valkeystore.ToServe
)

func (a *app) openStore(purpose purpose) (store, error) {
	if a.Store.Valkey != "" {
		return a.openValkey(purpose)
	}
	dir, err := a.stateDir()
	if err != nil {
		return nil, err
	}
	store, err := pebblestore.Open(dir, pebblestore.Options{Logger: a.log.Named("store"), ReadOnly: purpose == toRead, Restore: purpose == toRestore})
	if errors.Is(err, pebblestore.ErrInUse) { // whose remedy is another folder
		return nil, fmt.Errorf("%w with --state-dir", err)
	} else if err != nil {
		return nil, err
	}
	return store, nil
}

func (a *app) openValkey(purpose purpose) (store, error) {
	if a.cmd.Flags().Changed("state-dir") {
		a.log.Warn(`--state-dir is not used, since the store is in Valkey; to use the folder, add --valkey ""`)
	}
	store, err := valkeystore.Open(a.cmd.Context(), a.Store.Valkey, valkeystore.Options{
		Purpose: purpose, Prefix: a.Store.ValkeyPrefix, CAFile: a.Store.ValkeyCA, AcceptLoss: a.Store.ValkeyAcceptLoss, Logger: a.log.Named("store"),
	})
	if errors.Is(err, valkeystore.ErrNotDurable) {
		return nil, fmt.Errorf("%w, or accept that a crash loses decisions with store { valkey_accept_loss = true }", err)
	} else if err != nil {
		return nil, err
	}
	return store, nil
}

// serveControl lets commands reach a store that the daemon has to itself.
func (a *app) serveControl(store store) (stop func(), err error) {
	if _, shared := store.(ports.SharedStore); shared {
		return func() {}, nil
	}
	return control.Serve(store.String(), exportFrom(store), backupFrom(store))
}
