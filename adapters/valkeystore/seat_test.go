package valkeystore

import (
	"bytes"
	"errors"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fraudd/fraudd/adapters/valkeystore/valkeytest"
	"github.com/fraudd/fraudd/ports/porttest"
)

func TestAllWhoComeAtOnceGetOneCardKey(t *testing.T) {
	t.Parallel()
	url, stores := valkeytest.Start(t).URL(), make([]*Store, 8)
	var group errgroup.Group
	for i := range stores {
		group.Go(func() (err error) {
			stores[i], err = Open(t.Context(), url, Options{})
			return err
		})
	}
	must(t, group.Wait())
	other := open(t, url, Options{Prefix: "other"})
	for _, s := range stores {
		if must(t, s.Close()); !bytes.Equal(s.CardKey(), stores[0].CardKey()) || bytes.Equal(s.CardKey(), other.CardKey()) {
			t.Errorf("a store has the key %x", s.CardKey())
		}
	}
}

func TestDaemonsAndImportsKeepEachOtherOut(t *testing.T) {
	t.Parallel()
	url := valkeytest.Start(t).URL()
	refused := func(purpose Purpose, why string) {
		t.Helper()
		_, err := Open(t.Context(), url, Options{Purpose: purpose})
		wantError(t, err, why)
	}
	daemon := open(t, url, Options{})
	refused(ToImport, "in use by 1 fraudd")
	refused(ToRestore, "in use by 1 fraudd")
	wantError(t, daemon.Save(t.Context(), porttest.Records(0, 1)), "only through the journal")
	must(t, daemon.Close())

	open(t, url, Options{Purpose: ToImport})
	refused(ToServe, "an import or a restore")
	refused(ToImport, "an import or a restore")
	wantError(t, open(t, url, Options{Purpose: ToRead}).Save(t.Context(), porttest.Records(0, 1)), "only for reading")
}

func TestADaemonThatWasCutOffLosesItsSeatAndSeesAGap(t *testing.T) {
	t.Parallel()
	server := valkeytest.Start(t)
	s := open(t, server.URL(), Options{lease: 2 * time.Second})
	feed, seat := follow(t, s), s.Seat()
	s.stopWatching()
	var importer *Store
	valkeytest.Await(t, "the lease to run out", func() bool {
		importer, _ = Open(t.Context(), server.URL(), Options{Purpose: ToImport})
		return importer != nil
	})
	awaitError(t, s, errUnseated)
	if _, err := s.Claim(t.Context(), porttest.Claims(0, 1)); !errors.Is(err, errUnseated) {
		t.Errorf("a claim gave %v", err)
	}
	must(t, errors.Join(importer.Save(t.Context(), porttest.Records(0, 4)), importer.Close()))

	server.Do("HSET", s.metaKeys()[1], strconv.Itoa(seat), "99999999999999 another")
	s.startWatching()
	if awaitReady(t, s); s.Seat() == seat {
		t.Error("it kept a seat that another has")
	}
	wantGap(t, feed)
}
