package valkeystore

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/adapters/valkeystore/valkeytest"
	"github.com/fraudd/fraudd/ports"
	"github.com/fraudd/fraudd/ports/porttest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got %v, want an error with %q", err, part)
	}
}

func open(t testing.TB, url string, opts Options) *Store {
	t.Helper()
	s, err := Open(t.Context(), url, opts)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func keepsTheContracts(t *testing.T, url string) {
	porttest.Store(t, func() porttest.OpenStore {
		opts := Options{Purpose: ToImport, Prefix: rand.Text()}
		return func() (ports.Store, error) { return Open(t.Context(), url, opts) }
	})
	porttest.Journal(t, func() porttest.OpenShared {
		opts := Options{Prefix: rand.Text()}
		return func() (ports.SharedStore, error) { return Open(t.Context(), url, opts) }
	})
}

func TestOneServerKeepsTheContracts(t *testing.T) {
	t.Parallel()
	keepsTheContracts(t, valkeytest.Start(t).URL())
}

func TestAClusterKeepsTheContractsAndSharesTheLoad(t *testing.T) {
	t.Parallel()
	cluster := valkeytest.StartCluster(t, 3, 0)
	open(t, cluster.URL(), Options{})
	for _, primary := range cluster.Primaries {
		if keys := primary.Do("KEYS", "*:events"); len(strings.Fields(keys)) != shardsPerPrimary {
			t.Errorf("a primary has the streams %s", keys)
		}
	}
	keepsTheContracts(t, cluster.URL())
}
