package pebblestore

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/google/go-cmp/cmp"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
	"github.com/fraudd/fraudd/ports/porttest"
)

func wantQueue(t *testing.T, s *Store, all []*fraud.Record) {
	t.Helper()
	must(t, porttest.SameQueue(t.Context(), s, ports.ReviewScope{Limit: 1000}, all))
}

func TestFormat1IsReadAsItIsAndUpgradedToBeWritten(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	contents := func() map[string]string {
		names, err := filepath.Glob(filepath.Join(dir, pebbleFolder, "*"))
		must(t, err)
		files := map[string]string{}
		for _, name := range names {
			text, err := os.ReadFile(name)
			must(t, err)
			files[filepath.Base(name)] = string(text)
		}
		return files
	}
	before, s := contents(), open(t, dir, Options{ReadOnly: true})
	wantRecords(t, s, fixtureRecords())
	must(t, s.Close())
	if diff := cmp.Diff(before, contents()); diff != "" || before[formatFile] != "1\n" {
		t.Fatalf("reading format %q changed it: %s", before[formatFile], diff)
	}

	s = open(t, dir, Options{})
	wantQueue(t, s, nil)
	reopened := fixtureRecords()[:1]
	reopened[0].Labels = nil
	must(t, s.Save(t.Context(), reopened))
	wantQueue(t, s, reopened)
	if format := contents()[formatFile]; format != "2\n" {
		t.Errorf("the format is %q", format)
	}
}

func TestAnUpgradeSurvivesAPowerCutAtAnyPoint(t *testing.T) {
	// This is what an older fraudd leaves if it labels after an upgrade was cut short: format 1,
	// with a part of the reviews, some of which are stale.
	disk, all := smallDisk(), porttest.Reviews(0, 3000)
	s := open(t, memDir, Options{FS: disk})
	for some := range slices.Chunk(all, 100) {
		must(t, s.Save(t.Context(), some))
	}
	must(t, s.db.DeleteRange([]byte{reviewTable}, []byte{reviewTable + 1}, pebble.Sync))
	stale := s.db.NewBatch()
	putReview(stale, all[slices.IndexFunc(all, func(r *fraud.Record) bool { return r.Outcome != nil && !r.IsOpenReview() })])
	must(t, stale.Commit(pebble.Sync))
	must(t, s.writeFile(s.formatName(), []byte("1\n")))
	must(t, s.Close())

	var (
		mu      sync.Mutex
		random  = rand.New(rand.NewPCG(3, 3))
		crashes []*vfs.MemFS
	)
	s = open(t, memDir, Options{FS: errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
		mu.Lock()
		defer mu.Unlock()
		if op.Kind.ReadOrWrite() == errorfs.OpIsWrite && !strings.HasSuffix(op.Path, ".sst") {
			crashes = append(crashes, disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 50 * random.IntN(2), RNG: random}))
		}
		return nil
	}))})
	wantQueue(t, s, all)
	must(t, s.Close())
	formats := map[string]int{}
	for _, crashed := range crashes {
		format, err := readFile(crashed, s.formatName())
		must(t, err)
		formats[string(format)]++
		s := open(t, memDir, Options{FS: crashed})
		page, err := s.Reviews(t.Context(), ports.ReviewScope{Limit: len(all)})
		must(t, err)
		if want := len(slices.DeleteFunc(slices.Clone(all), func(r *fraud.Record) bool { return !r.IsOpenReview() })); page.Open != want || len(page.Records) != want {
			t.Fatalf("after a crash in format %q, %d are open and %d listed, want %d", format, page.Open, len(page.Records), want)
		}
		must(t, s.Close())
	}
	if len(formats) != 2 {
		t.Errorf("the crashes left the formats %v", formats)
	}
}
