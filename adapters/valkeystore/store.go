// Package valkeystore is the [ports.SharedStore] in one Valkey server or a cluster.
//
// Records are dealt to shards by their ids. The keys of a shard share a slot, so one script can
// check a batch, write it, index it and append its events to the shard's stream.
package valkeystore

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/valkey-io/valkey-go"

	"github.com/fraudd/fraudd/adapters/internal/codec"
	"github.com/fraudd/fraudd/ports"
)

// Purpose is what a store is opened for.
type Purpose int

const (
	// ToServe takes a seat, and writes through the journal.
	ToServe Purpose = iota
	// ToRead writes nothing, and refuses a server with no store.
	ToRead
	// ToImport keeps all other writers out, and may Save.
	ToImport
	// ToRestore is like ToImport, but also opens a store whose restore did not finish.
	ToRestore
)

// Options says how to open a store. Its zero value is valid.
type Options struct {
	Purpose Purpose
	// Prefix begins every key, and is "fraudd" by default.
	Prefix string
	// CAFile has the certificates to trust instead of the system's.
	CAFile string
	// AcceptLoss allows servers that do not sync each write, or do not say so.
	AcceptLoss bool
	Logger     hclog.Logger

	// Tests shorten these.
	eventBytes  int
	eventAge    time.Duration
	lease       time.Duration
	auditPeriod time.Duration
}

// Store is an open store. It recovers by itself from the loss of a server.
type Store struct {
	Options
	name   string
	client valkey.Client

	// id is random, and in every shard, so that a store which was flushed or replaced is noticed.
	id       string
	stage    string
	cardKey  []byte
	shards   []shard
	editions codec.Editions

	holder string
	seat   atomic.Pointer[seat]
	health atomic.Pointer[health]

	stopWatching func()
	close        func()
}

var _ ports.SharedStore = (*Store)(nil)

// Open connects to the servers that a URL leads to, and makes a store there if need be. No error
// has the URL's password.
func Open(ctx context.Context, url string, opts Options) (*Store, error) {
	options, name, err := parseURL(url, opts.CAFile)
	if err != nil {
		return nil, err
	}
	if strings.ContainsAny(opts.Prefix, "{}") {
		return nil, fmt.Errorf("the Valkey prefix %q has a brace, which would put all keys in one slot; leave it out", opts.Prefix)
	}
	s := &Store{Options: opts, name: name, holder: rand.Text()}
	s.Prefix, s.Logger = cmp.Or(s.Prefix, "fraudd"), cmp.Or(s.Logger, hclog.NewNullLogger())
	s.eventBytes, s.eventAge, s.lease = cmp.Or(s.eventBytes, eventBytes), cmp.Or(s.eventAge, eventAge), cmp.Or(s.lease, lease)
	s.auditPeriod = cmp.Or(s.auditPeriod, auditPeriod)
	if err := s.open(ctx, options); err != nil {
		return nil, fmt.Errorf("cannot open the store in %s: %w", s, err)
	}
	return s, nil
}

func (s *Store) open(ctx context.Context, options valkey.ClientOption) (err error) {
	if s.client, err = valkey.NewClient(options); err != nil {
		return err
	}
	s.stopWatching, s.close = func() {}, sync.OnceFunc(s.release)
	if err = s.inspect(ctx); err == nil {
		err = s.load(ctx)
	}
	if err == nil {
		s.health.Store(s.examine(ctx))
		err = s.health.Load().down
	}
	if err == nil && s.Purpose != ToRead {
		err = s.renewSeat(ctx)
	}
	if err != nil {
		s.close()
		return err
	}
	s.startWatching()
	return nil
}

// String returns the URL without any user or password.
func (s *Store) String() string { return s.name }

// CardKey returns the secret with which card numbers are hashed. All who share the store have the same.
func (s *Store) CardKey() []byte { return bytes.Clone(s.cardKey) }

// Close gives up the seat.
func (s *Store) Close() error {
	s.close()
	return nil
}

func (s *Store) release() {
	s.stopWatching()
	if was := s.health.Swap(&health{down: errClosed}); s.seat.Load() != nil && was.down == nil {
		_, _ = s.leaseSeat(context.Background(), 0) // or else it runs out
	}
	s.client.Close()
}
