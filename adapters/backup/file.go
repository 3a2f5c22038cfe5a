package backup

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// CreateFile makes a private, durable file of what write gives, all at once, and never in another's place.
func CreateFile(path string, write func(io.Writer) error) error {
	taken := fmt.Errorf("%s is there already; choose another name, or delete it first", path)
	if _, err := os.Lstat(path); err == nil {
		return taken
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	draft, err := os.CreateTemp(folder.Name(), "."+filepath.Base(path)+".draft")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(write(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	// A rename would replace a file that has come meanwhile.
	if err := os.Link(draft.Name(), path); errors.Is(err, fs.ErrExist) {
		return taken
	} else if err != nil {
		return fmt.Errorf("%w; where there are no hard links, back up to - and redirect that", err)
	}
	return folder.Sync()
}
