package pebblestore

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
	"github.com/fraudd/fraudd/ports/porttest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got %v, want an error with %q", err, part)
		}
	}
}

func open(t testing.TB, dir string, opts Options) *Store {
	t.Helper()
	s, err := Open(dir, opts)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func wantRecords(t *testing.T, s *Store, want []*fraud.Record) {
	t.Helper()
	got, err := s.Find(t.Context(), porttest.IDs(want))
	must(t, err)
	must(t, porttest.SameRecords(got, want))
}

func TestKeepsTheContractAndLeavesNoGoroutine(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	porttest.Store(t, func() porttest.OpenStore {
		dir := t.TempDir()
		return func() (ports.Store, error) { return Open(dir, Options{}) }
	})
}

func TestAllIsPrivate(t *testing.T) {
	top := filepath.Join(t.TempDir(), "new")
	s := open(t, filepath.Join(top, "state"), Options{})
	must(t, s.Save(t.Context(), porttest.Records(0, 4)))
	must(t, s.db.Flush())
	must(t, s.Close())
	must(t, filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode() != 0o600 && info.Mode() != fs.ModeDir|0o700 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestRefusesASecondOpener(t *testing.T) {
	dir, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(dir, link))
	first := open(t, dir, Options{})
	for _, path := range []string{dir, link, dir} {
		if _, err := Open(path, Options{}); !errors.Is(err, ErrInUse) {
			t.Fatalf("opening %s again gave %v", path, err)
		}
	}
	must(t, first.Close())
	open(t, link, Options{ReadOnly: true})
}

func TestReadOnlyMakesNothing(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{dir, filepath.Join(dir, "absent")} {
		_, err := Open(path, Options{ReadOnly: true})
		wantError(t, err, path, "there is none")
	}
	if made, err := os.ReadDir(dir); err != nil || len(made) > 0 {
		t.Errorf("made %v, %v", made, err)
	}
}

func TestRefusesOtherFormats(t *testing.T) {
	dir := t.TempDir()
	must(t, open(t, dir, Options{}).Close())
	for text, want := range map[string]string{"3\n": "format 3, and this fraudd reads only up to 2; upgrade", "": "damaged"} {
		must(t, os.WriteFile(filepath.Join(dir, pebbleFolder, formatFile), []byte(text), 0o600))
		_, err := Open(dir, Options{})
		wantError(t, err, want)
	}
}

func TestCardKey(t *testing.T) {
	dir, other := t.TempDir(), t.TempDir()
	if key, err := ReadCardKey(dir); key != nil || err != nil {
		t.Fatalf("an empty folder has the key %x, %v", key, err)
	}
	s := open(t, dir, Options{})
	key, err := ReadCardKey(dir)
	if err != nil || len(key) != 32 || !bytes.Equal(key, s.CardKey()) || bytes.Equal(key, open(t, t.TempDir(), Options{}).CardKey()) {
		t.Fatalf("read %x, %v, and the store has %x", key, err, s.CardKey())
	}
	must(t, s.Close())

	name := filepath.Join(dir, cardKeyFile)
	must(t, os.Rename(name, filepath.Join(other, cardKeyFile)))
	if got := open(t, other, Options{}).CardKey(); !bytes.Equal(got, key) {
		t.Errorf("a new store took %x, not the %x that was put there", got, key)
	}
	_, err = Open(dir, Options{})
	wantError(t, err, name+" is missing")
	for text, want := range map[string]string{strings.Repeat("ab", 32): " is not the key", "abcd": " is damaged"} {
		must(t, os.WriteFile(name, []byte(text), 0o600))
		_, err = Open(dir, Options{})
		wantError(t, err, name+want)
	}
	must(t, os.Rename(filepath.Join(other, cardKeyFile), name))
	open(t, dir, Options{})
}

func TestRefusesABatchWithATimeOutOfRange(t *testing.T) {
	s := open(t, t.TempDir(), Options{})
	records := porttest.Records(0, 4)
	records[3].Labels[0].Time = time.Date(2263, 1, 1, 0, 0, 0, 0, time.UTC)
	wantError(t, s.Save(t.Context(), records), `"p3"`, "outside the years")
	for r := range s.Scan(t.Context(), ports.Scope{}) {
		t.Errorf("saved %v", r)
	}
}

func TestAFolderThatWasThereIsMadePrivate(t *testing.T) {
	for _, shared := range []bool{false, true} {
		dir := t.TempDir()
		must(t, open(t, dir, Options{}).Close())
		want := map[string]fs.FileMode{".": 0o700, pebbleFolder: 0o700, cardKeyFile: 0o600}
		for name, mode := range want {
			must(t, os.Chmod(filepath.Join(dir, name), mode|0o055))
		}
		if shared {
			must(t, os.WriteFile(filepath.Join(dir, "notes.txt"), nil, 0o600))
			want["."] = 0o755
		}
		open(t, dir, Options{})
		for name, mode := range want {
			if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode().Perm() != mode {
				t.Errorf("shared %t: %s is %v, %v", shared, name, info.Mode(), err)
			}
		}
	}
}

func TestAScanIsASnapshot(t *testing.T) {
	s, before, after := open(t, t.TempDir(), Options{}), porttest.Records(0, 2500), porttest.Records(0, 2550)
	for _, r := range after {
		r.Amount = 7
	}
	must(t, s.Save(t.Context(), before))
	n := 0
	for r, err := range s.Scan(t.Context(), ports.Scope{}) {
		must(t, err)
		if n++; n == 1 {
			must(t, errors.Join(s.Save(t.Context(), after), s.Forget(t.Context(), time.Unix(10, 0))))
		} else if r.Amount == 7 {
			t.Fatalf("%s is as it became later", r.ID)
		}
	}
	if n != len(before) {
		t.Errorf("scanned %d of %d", n, len(before))
	}
}

func TestConcurrentBatchesShowWhole(t *testing.T) {
	s := open(t, t.TempDir(), Options{})
	var group sync.WaitGroup
	for writer := range 4 {
		group.Go(func() {
			for some := range slices.Chunk(porttest.Records(writer*70, 70), 7) {
				err, n := s.Save(t.Context(), some), 0
				for _, scanErr := range s.Scan(t.Context(), ports.Scope{}) {
					err, n = errors.Join(err, scanErr), n+1
				}
				if err != nil || n%len(some) != 0 {
					t.Errorf("a scan saw %d records, saved in batches of %d: %v", n, len(some), err)
				}
			}
		})
	}
	group.Wait()
}
