package control_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fraudd/fraudd/adapters/control"
	"github.com/fraudd/fraudd/core/scoring"
)

func serve(t *testing.T, dir string, export control.Exporter) (stop func()) {
	t.Helper()
	stop, err := control.Serve(dir, export, func(ctx context.Context, w io.Writer) error { return export(ctx, w, scoring.Period{}) })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return stop
}

func TestAnExportReachesAnyFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	deep := strings.Repeat("deep/", 50)
	for _, dir := range []string{".", deep, filepath.Join(t.TempDir(), deep)} {
		socket := filepath.Join(dir, "control.sock")
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(socket, []byte("left by a crash"), 0o600)); err != nil {
			t.Fatal(err)
		}
		stop := serve(t, dir, func(_ context.Context, w io.Writer, period scoring.Period) error {
			_, err := fmt.Fprint(w, period.From.Unix(), period.Until.IsZero())
			return err
		})
		var got strings.Builder
		if err := control.Export(t.Context(), dir, &got, scoring.Period{From: time.Unix(7, 0)}); err != nil || got.String() != "7 true" {
			t.Errorf("got %q, %v", &got, err)
		}
		if info, err := os.Stat(socket); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("the socket is %v, %v", info, err)
		}
		stop()
		if err := control.Export(t.Context(), dir, &got, scoring.Period{}); err == nil || !strings.Contains(err.Error(), "no daemon answers") {
			t.Errorf("once stopped: %v", err)
		}
	}
}

func TestAnExportThatBreaksOffSaysSo(t *testing.T) {
	for _, written := range []int{0, 10, 1 << 20} {
		for _, daemonStops := range []bool{false, true} {
			dir, stops := t.TempDir(), make(chan func(), 1)
			stops <- serve(t, dir, func(_ context.Context, w io.Writer, _ scoring.Period) error {
				if _, err := w.Write(make([]byte, written)); err != nil || !daemonStops {
					return errors.New("the disk\nfailed")
				}
				(<-stops)()
				return nil
			})
			if err := control.Export(t.Context(), dir, io.Discard, scoring.Period{}); err == nil || !daemonStops && !strings.Contains(err.Error(), "incomplete: the disk failed") {
				t.Errorf("after %d bytes: %v", written, err)
			}
		}
	}
}

func TestADaemonThatKnowsNoBackupIsNotTakenForOne(t *testing.T) {
	t.Chdir(t.TempDir())
	listener, err := net.Listen("unix", "control.sock")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go http.Serve(listener, http.NotFoundHandler()) //nolint:errcheck // it ends with the listener
	var got strings.Builder
	if err := control.Backup(t.Context(), ".", &got); err == nil || !strings.Contains(err.Error(), "too old") || got.Len() > 0 {
		t.Errorf("got %q, %v", &got, err)
	}
}
