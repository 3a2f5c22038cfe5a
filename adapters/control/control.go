// Package control lets a command reach the daemon that holds a state folder, over a socket in
// that folder. Whoever may open the socket could read the store as well.
package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/fraudd/fraudd/core/scoring"
)

const (
	socketName = "control.sock"
	// failureTrailer carries an error that comes once the reply has begun.
	failureTrailer = "Fraudd-Failure"
)

// Exporter writes the records of a period as a log.
type Exporter func(ctx context.Context, w io.Writer, period scoring.Period) error

// Copier writes a backup.
type Copier func(ctx context.Context, w io.Writer) error

// Serve answers commands until stop is called. The caller must hold the folder's store.
func Serve(dir string, export Exporter, backUp Copier) (stop func(), err error) {
	socket := filepath.Join(dir, socketName)
	if err := os.Remove(socket); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var listener net.Listener
	err = withShortPath(dir, func(path string) (err error) {
		listener, err = net.Listen("unix", path)
		return err
	})
	if err != nil {
		return nil, err
	}
	listener.(*net.UnixListener).SetUnlinkOnClose(false) // the path may be gone
	if err := os.Chmod(socket, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}

	routes := http.NewServeMux()
	routes.Handle("POST /export", streaming(func(w io.Writer, r *http.Request) error {
		var period scoring.Period
		if err := json.NewDecoder(r.Body).Decode(&period); err != nil {
			return err
		}
		return export(r.Context(), w, period)
	}))
	routes.Handle("POST /backup", streaming(func(w io.Writer, r *http.Request) error { return backUp(r.Context(), w) }))
	server := &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}
	go server.Serve(listener) //nolint:errcheck // it ends only with Close
	return func() { _, _ = server.Close(), os.Remove(socket) }, nil
}

func streaming(write func(io.Writer, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Trailer", failureTrailer)
		if err := write(w, r); err != nil {
			_ = http.NewResponseController(w).Flush() // or it would be a header
			w.Header().Set(failureTrailer, err.Error())
		}
	}
}

// Export has the daemon that holds dir write its records.
func Export(ctx context.Context, dir string, w io.Writer, period scoring.Period) error {
	body, err := json.Marshal(period)
	if err != nil {
		return err
	}
	return fetch(ctx, dir, w, "export", body)
}

// Backup has the daemon that holds dir write a backup.
func Backup(ctx context.Context, dir string, w io.Writer) error {
	return fetch(ctx, dir, w, "backup", nil)
}

func fetch(ctx context.Context, dir string, w io.Writer, what string, body []byte) error {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (conn net.Conn, err error) {
		err = withShortPath(dir, func(path string) (err error) {
			conn, err = new(net.Dialer).DialContext(ctx, "unix", path)
			return err
		})
		return conn, err
	}}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://fraudd/"+what, bytes.NewReader(body))
	if err != nil {
		return err
	}
	reply, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("%s is in use, but no daemon answers there; try again once the other command has ended: %w", dir, errors.Unwrap(err))
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("the daemon that holds %s is too old to make a %s; stop it first, or upgrade it", dir, what)
	}
	if _, err := io.Copy(w, reply.Body); err != nil {
		return fmt.Errorf("the %s is incomplete: %w", what, err)
	}
	if failure := reply.Trailer.Get(failureTrailer); failure != "" {
		return fmt.Errorf("the %s is incomplete: %s", what, failure)
	}
	return nil
}

// withShortPath gives use a path to the socket that fits a socket's address, by way of a link
// if dir is too deep for that.
func withShortPath(dir string, use func(path string) error) error {
	const longest = 100
	if path := filepath.Join(dir, socketName); len(path) <= longest {
		return use(path)
	}
	dir, err := filepath.Abs(dir) // or the link would lead elsewhere
	if err != nil {
		return err
	}
	short, err := os.MkdirTemp("/tmp", "fraudd")
	if err != nil {
		return err
	}
	defer os.RemoveAll(short)
	link := filepath.Join(short, "state")
	if err := os.Symlink(dir, link); err != nil {
		return err
	}
	return use(filepath.Join(link, socketName))
}
