package valkeystore

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fraudd/fraudd/adapters/valkeystore/valkeytest"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
	"github.com/fraudd/fraudd/ports/porttest"
)

func claim(t testing.TB, s *Store, first, n int) {
	t.Helper()
	saved, err := s.Claim(t.Context(), porttest.Claims(first, n))
	if must(t, err); slices.Contains(saved, false) {
		t.Fatalf("claimed %v", saved)
	}
}

func follow(t *testing.T, s *Store) ports.Feed {
	t.Helper()
	feed, err := s.Follow(t.Context())
	must(t, err)
	return feed
}

func wantEvents(t *testing.T, feed ports.Feed, n int) {
	t.Helper()
	if events, err := feed.Next(t.Context()); err != nil || len(events) != n {
		t.Fatalf("got %d events, want %d: %v", len(events), n, err)
	}
}

func wantGap(t *testing.T, feed ports.Feed) {
	t.Helper()
	for range 2 {
		if events, err := feed.Next(t.Context()); !errors.Is(err, ports.ErrGap) {
			t.Fatalf("got %d events and %v, want a gap", len(events), err)
		}
	}
}

func awaitReady(t testing.TB, s *Store) {
	t.Helper()
	valkeytest.Await(t, "the store to be ready", func() bool { return s.Ready() == nil })
}

func awaitError(t testing.TB, s *Store, want error) {
	t.Helper()
	valkeytest.Await(t, "the store to fail", func() bool { return errors.Is(s.Ready(), want) })
}

func awaitDown(t testing.TB, s *Store) {
	t.Helper()
	valkeytest.Await(t, "the store to be down", func() bool { return s.reachable() != nil })
}

func TestEventsGoWhenTheyAreTooManyOrTooOld(t *testing.T) {
	t.Parallel()
	for name, opts := range map[string]Options{"many": {eventBytes: 2000}, "old": {eventAge: time.Second}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := valkeytest.Start(t)
			s := open(t, server.URL(), opts)
			behind := follow(t, s)
			claim(t, s, 0, 100)
			abreast := follow(t, s)
			valkeytest.Await(t, "a trim", func() bool { return !strings.Contains(server.Do("XRANGE", s.shards[0].events(), "-", "+"), "[64-") })
			wantGap(t, behind)
			if name == "old" {
				valkeytest.Await(t, "only a mark to be left", func() bool { return server.Do("XLEN", s.shards[0].events()) == "1" })
			}
			claim(t, s, 100, 2)
			wantEvents(t, abreast, 2)
		})
	}
}

func TestAWriteThatWasLostAndMadeAgainIsAGap(t *testing.T) {
	t.Parallel()
	server := valkeytest.Start(t, "--enable-debug-command", "local")
	s := open(t, server.URL(), Options{})
	before, after := follow(t, s), follow(t, s)
	server.Do("SAVE")
	claim(t, s, 0, 5)
	wantEvents(t, after, 5)
	server.Do("DEBUG", "RELOAD", "NOSAVE")
	claim(t, s, 0, 5) // so the stream is as long as it was
	wantGap(t, after)
	wantEvents(t, before, 5)
}

func TestAFlushedStoreIsNotWrittenTo(t *testing.T) {
	t.Parallel()
	server := valkeytest.Start(t)
	s := open(t, server.URL(), Options{})
	server.Do("FLUSHALL")
	if _, err := s.Claim(t.Context(), porttest.Claims(0, 1)); !errors.Is(err, errReplaced) {
		t.Errorf("a claim gave %v", err)
	}
	awaitError(t, s, errReplaced)
	if keys := server.Do("DBSIZE"); keys != "0" {
		t.Errorf("it made %s keys", keys)
	}
	_, err := Open(t.Context(), server.URL(), Options{Purpose: ToRead})
	wantError(t, err, "there is none")

	successor := open(t, server.URL(), Options{})
	if err := s.examine(t.Context()).down; !errors.Is(err, errReplaced) {
		t.Errorf("another store passes for its own: %v", err)
	}
	// As when one member of a cluster is flushed.
	for _, key := range []string{successor.shards[0][0], successor.metaKeys()[0]} {
		server.Do("RENAME", key, "aside")
		_, err = Open(t.Context(), server.URL(), Options{})
		wantError(t, err, "flushed or replaced")
		server.Do("RENAME", "aside", key)
	}
	server.Do("HSET", successor.metaKeys()[0], "format", "2")
	_, err = Open(t.Context(), server.URL(), Options{})
	wantError(t, err, "upgrade fraudd")
}

func TestItOutlastsAFreezeACrashAndTheLossOfItsScripts(t *testing.T) {
	t.Parallel()
	server := valkeytest.Start(t)
	s := open(t, server.URL(), Options{})
	feed := follow(t, s)
	claim(t, s, 0, 3)
	server.Do("SCRIPT", "FLUSH")
	claim(t, s, 3, 3)

	server.Freeze()
	if _, err := feed.Next(context.Background()); err == nil || errors.Is(err, ports.ErrGap) {
		t.Fatalf("a frozen server gave %v", err)
	}
	awaitDown(t, s)
	if _, err := s.Claim(t.Context(), porttest.Claims(6, 3)); err == nil {
		t.Fatal("a frozen server took a claim")
	}
	server.Thaw()
	awaitReady(t, s)
	claim(t, s, 6, 3) // which shows that the last was never sent

	server.Kill()
	awaitDown(t, s)
	server.Restart()
	awaitReady(t, s)
	wantEvents(t, feed, 9)
}

func TestRunningOutOfMemoryLeavesNoHalfRecord(t *testing.T) {
	t.Parallel()
	server := valkeytest.Start(t, "--maxmemory", "4mb")
	s := open(t, server.URL(), Options{})
	feed, n := follow(t, s), 0
	for ; ; n += mostPerCall {
		if _, err := s.Claim(t.Context(), porttest.Claims(n, mostPerCall)); errors.Is(err, errFull) {
			break
		} else if err != nil || n > 100_000 {
			t.Fatal(n, err)
		}
	}
	server.Do("CONFIG", "SET", "maxmemory", "1")
	awaitError(t, s, errFull)
	wantEvents(t, feed, n)
	for _, scope := range []ports.Scope{{}, {NewestFirst: true}} {
		var scanned []*fraud.Record
		for r, err := range s.Scan(t.Context(), scope) {
			must(t, err)
			scanned = append(scanned, r)
		}
		if len(scanned) != n {
			t.Errorf("scanned %d of %d", len(scanned), n)
		}
	}
	must(t, s.Forget(t.Context(), time.Now()))
	for _, key := range s.shards[0][1 : len(s.shards[0])-1] {
		if server.Do("EXISTS", key) != "0" {
			t.Errorf("%s is left", key)
		}
	}
	server.Do("CONFIG", "SET", "maxmemory", "64mb")
	awaitReady(t, s)
}

func TestItFollowsAFailover(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(*valkeytest.Server){"kill": (*valkeytest.Server).Kill, "freeze": (*valkeytest.Server).Freeze} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := valkeytest.StartCluster(t, 3, 1, "--enable-debug-command", "local")
			s := open(t, cluster.URL(), Options{})
			feed := follow(t, s)
			claim(t, s, 0, 50)
			wantEvents(t, feed, 50)
			valkeytest.Await(t, "the replica to catch up", func() bool {
				return cluster.Replicas[0].Do("DEBUG", "DIGEST") == cluster.Primaries[0].Do("DEBUG", "DIGEST")
			})
			fail(cluster.Primaries[0])
			awaitDown(t, s)
			awaitReady(t, s)
			claim(t, s, 50, 50)
			wantEvents(t, feed, 50)
			found, err := open(t, cluster.URL(), Options{}).Find(t.Context(), porttest.IDs(porttest.Claims(0, 100)))
			must(t, errors.Join(err, porttest.SameRecords(found, porttest.Claims(0, 100))))
		})
	}
}
