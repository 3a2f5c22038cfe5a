package backup

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/fraudd/fraudd/adapters/pebblestore"
	"github.com/fraudd/fraudd/adapters/valkeystore"
	"github.com/fraudd/fraudd/adapters/valkeystore/valkeytest"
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

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got %v, want an error with %q", err, part)
	}
}

type store interface {
	Source
	Target
}

// A place opens one store, to restore or else to read.
type place func(restore bool) (store, error)

func inFolder(t testing.TB) place {
	dir := t.TempDir()
	return func(restore bool) (store, error) {
		return pebblestore.Open(dir, pebblestore.Options{Restore: restore, ReadOnly: !restore})
	}
}

func inValkey(t testing.TB, url string) place {
	return func(restore bool) (store, error) {
		if restore {
			return valkeystore.Open(t.Context(), url, valkeystore.Options{Purpose: valkeystore.ToRestore})
		}
		return valkeystore.Open(t.Context(), url, valkeystore.Options{Purpose: valkeystore.ToRead})
	}
}

func (p place) restore(ctx context.Context, file []byte) error {
	r, err := NewReader(bytes.NewReader(file))
	if err != nil {
		return err
	}
	s, err := p(true)
	if err != nil {
		return err
	}
	_, err = r.Restore(ctx, s)
	return errors.Join(err, s.Close())
}

func filled(t testing.TB, records []*fraud.Record, checkpoint []byte) store {
	s, err := inFolder(t)(true)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	must(t, errors.Join(s.Save(t.Context(), records), s.SaveCheckpoint(t.Context(), checkpoint)))
	return s
}

func backUp(t testing.TB, from Source) []byte {
	var file bytes.Buffer
	must(t, Write(t.Context(), &file, from))
	return file.Bytes()
}

func verify(file []byte) error {
	r, err := NewReader(bytes.NewReader(file))
	if err != nil {
		return err
	}
	return r.Verify()
}

func TestEveryBitGoesFromStoreToStore(t *testing.T) {
	records, checkpoint := porttest.Records(0, 2*batchLength+5), bytes.Repeat([]byte("checkpoint"), 250_000)
	records[2].Outcome.Evidence, records[6].Outcome.Evidence.Edition = &fraud.Evidence{}, &fraud.Edition{}
	first := filled(t, records, checkpoint)
	file := backUp(t, first)
	for _, next := range []func() place{
		func() place { return inFolder(t) },
		func() place { return inValkey(t, valkeytest.Start(t).URL()) },
		func() place { return inValkey(t, valkeytest.StartCluster(t, 3, 0).URL()) },
		func() place { return inFolder(t) },
	} {
		open := next()
		must(t, open.restore(t.Context(), file))
		wantError(t, open.restore(t.Context(), file), "already holds payments")
		s, err := open(false)
		must(t, err)
		found, findErr := s.Find(t.Context(), porttest.IDs(records))
		kept, err := s.Checkpoint(t.Context())
		must(t, errors.Join(findErr, err, porttest.SameRecords(found, records)))
		if !bytes.Equal(kept, checkpoint) || !bytes.Equal(s.CardKey(), first.CardKey()) {
			t.Fatalf("%s has another checkpoint or card key", s)
		}
		file = backUp(t, s)
		must(t, s.Close())
	}
}

func TestARestoreThatBreaksOffIsNoStoreUntilItIsRepeated(t *testing.T) {
	long, short := backUp(t, filled(t, porttest.Records(100, 6*batchLength), nil)), backUp(t, filled(t, porttest.Records(0, 3), nil))
	for name, fresh := range map[string]func(*testing.T) place{
		"Pebble": func(t *testing.T) place { return inFolder(t) },
		"Valkey": func(t *testing.T) place { return inValkey(t, valkeytest.Start(t).URL()) },
	} {
		t.Run(name, func(t *testing.T) {
			open := fresh(t)
			wantError(t, open.restore(t.Context(), long[:len(long)*2/3]), "cut short")
			_, err := open(false)
			wantError(t, err, "run `fraudd restore` again")

			must(t, open.restore(t.Context(), short))
			s, err := open(false)
			must(t, err)
			defer s.Close()
			var ids []string
			for r, err := range s.Scan(t.Context(), ports.Scope{}) {
				must(t, err)
				ids = append(ids, r.ID)
			}
			if slices.Sort(ids); !slices.Equal(ids, []string{"p0", "p1", "p2"}) {
				t.Errorf("it holds %d payments", len(ids))
			}
		})
	}
}

// busy does some work just after a scan has taken its first record.
type busy struct {
	store
	work func()
}

func (b busy) Scan(ctx context.Context, scope ports.Scope) iter.Seq2[*fraud.Record, error] {
	return func(yield func(*fraud.Record, error) bool) {
		work := b.work
		for r, err := range b.store.Scan(ctx, scope) {
			if work(); !yield(r, err) {
				return
			}
			work = func() {}
		}
	}
}

func TestTheCheckpointIsNoNewerThanTheRecords(t *testing.T) {
	records := porttest.Records(0, 50)
	s := filled(t, records, []byte("older"))
	r, err := NewReader(bytes.NewReader(backUp(t, busy{s, func() {
		must(t, errors.Join(s.Save(t.Context(), porttest.Records(50, 5)), s.SaveCheckpoint(t.Context(), []byte("newer")), s.Forget(t.Context(), time.Unix(0, 0))))
	}})))
	must(t, err)
	got, err := r.batch()
	must(t, err)
	kept := slices.DeleteFunc(records, func(r *fraud.Record) bool { return r.Time.Unix() < 0 })
	if string(r.checkpoint) != "older" || len(got) != len(kept) {
		t.Errorf("the backup has the %s checkpoint, and %d of %d records", r.checkpoint, len(got), len(kept))
	}
}

func TestAnyCutOrChangedByteIsRefused(t *testing.T) {
	file := backUp(t, filled(t, porttest.Records(0, 4), []byte("mark")))
	must(t, verify(file))
	for i := range file {
		changed := bytes.Clone(file)
		changed[i] ^= 0xff
		if verify(file[:i]) == nil || verify(changed) == nil {
			t.Fatalf("a cut or a change at byte %d of %d passed", i, len(file))
		}
	}
	wantError(t, verify(append(bytes.Clone(file), "and some more"...)), "damaged")
	wantError(t, verify([]byte("id,time\n")), "not a backup")
	wantError(t, verify([]byte(magic+"2\n")), "upgrade fraudd")
}

func TestCreateFileIsPrivateWholeAndNew(t *testing.T) {
	dir := t.TempDir()
	path, raced := filepath.Join(dir, "a"), filepath.Join(dir, "b")
	text := func(text string, failure error) func(io.Writer) error {
		return func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return errors.Join(err, failure)
		}
	}
	wantError(t, CreateFile(path, text("half", io.ErrClosedPipe)), "closed pipe")
	must(t, CreateFile(path, text("first", nil)))
	wantError(t, CreateFile(path, text("second", nil)), "there already")
	wantError(t, CreateFile(raced, func(io.Writer) error { return CreateFile(raced, text("first", nil)) }), "there already")
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) != 2 {
		t.Fatalf("the folder has %v, %v", entries, err)
	}
	for _, name := range []string{path, raced} {
		got, readErr := os.ReadFile(name)
		info, err := os.Stat(name)
		if must(t, errors.Join(readErr, err)); string(got) != "first" || info.Mode() != 0o600 {
			t.Errorf("%s holds %q, with mode %v", name, got, info.Mode())
		}
	}
}

// FuzzReader takes its input as a file's compressed stream, and also as the frames within, which
// mutations would hardly reach through the compression.
func FuzzReader(f *testing.F) {
	const head = magic + version + "\n"
	compressor, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	must(f, err)
	decompressor, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window))
	must(f, err)
	stream := backUp(f, filled(f, porttest.Records(0, 8), []byte("mark")))[len(head):]
	frames, err := decompressor.DecodeAll(stream, nil)
	must(f, err)
	f.Add(stream, false)
	f.Add(frames, true)
	f.Fuzz(func(t *testing.T, stream []byte, compress bool) {
		if compress {
			stream = compressor.EncodeAll(stream, nil)
		}
		must(t, decompressor.Reset(bufio.NewReader(bytes.NewReader(stream))))
		size, _ := io.Copy(io.Discard, decompressor)
		if used := porttest.Allocated(func() { _ = verify(append([]byte(head), stream...)) }); used > 4*window+400*int(size) {
			t.Fatalf("%d bytes of frames took %d", size, used)
		}
	})
}
