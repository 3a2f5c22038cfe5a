// Package modeldir writes the folder that training leaves behind, so that an
// interruption never leaves a half-written file in it.
package modeldir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// File is one file of the folder.
type File struct {
	Name string
	Data []byte
	// Private keeps other users from reading the file.
	Private bool
}

// Check finds out, before the work of training, whether those files could be saved
// in dir. Unless replace is set, none of them may exist. It leaves no trace.
func Check(dir string, names []string, replace bool) error {
	for _, name := range names {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); err == nil && !replace {
			return fmt.Errorf("%s already exists; choose another --out, or replace it with --force", path)
		}
	}
	nearest := dir
	for {
		if _, err := os.Stat(nearest); !errors.Is(err, fs.ErrNotExist) || nearest == filepath.Dir(nearest) {
			break
		}
		nearest = filepath.Dir(nearest)
	}
	trial, err := os.MkdirTemp(nearest, ".fraudd")
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w", dir, errors.Unwrap(err))
	}
	return os.Remove(trial)
}

// Save writes every file aside first, and only then moves them into place, in order.
func Save(dir string, files []File) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var staged []*renameio.PendingFile
	defer func() {
		for _, pending := range staged {
			_ = pending.Cleanup() // does nothing to a file that is in place
		}
	}()
	for _, file := range files {
		mode := fs.FileMode(0o666)
		if file.Private {
			mode = 0o600
		}
		pending, err := renameio.NewPendingFile(filepath.Join(dir, file.Name), renameio.WithTempDir(dir), renameio.WithPermissions(mode))
		if err != nil {
			return err
		}
		staged = append(staged, pending)
		if _, err := pending.Write(file.Data); err != nil {
			return err
		}
		if err := pending.Sync(); err != nil {
			return err
		}
	}
	for _, pending := range staged {
		if err := pending.CloseAtomicallyReplace(); err != nil {
			return err
		}
	}
	return nil
}
