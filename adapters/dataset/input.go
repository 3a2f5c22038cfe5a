package dataset

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
)

const (
	gzipMagic    = "\x1f\x8b"
	parquetMagic = "PAR1"
	bufferSize   = 128 << 10
)

// input is the bytes of a file or pipe, counted as they are read.
type input struct {
	reader io.Reader
	// file is nil for standard input.
	file *os.File
	// size is 0 for a pipe.
	size  int64
	done  atomic.Int64
	spool *os.File
}

func openInput(path string, stdin io.Reader) (*input, error) {
	if path == "-" {
		return &input{reader: stdin, size: sizeOf(stdin)}, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	if info.IsDir() {
		return nil, errors.New("is a folder; name a file in it")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	return &input{reader: file, file: file, size: sizeOf(file)}, nil
}

func sizeOf(r io.Reader) int64 {
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return 0
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func (in *input) Read(p []byte) (int, error) {
	n, err := in.reader.Read(p)
	in.done.Add(int64(n))
	return n, err
}

func (in *input) close() error {
	var err error
	for _, file := range []*os.File{in.file, in.spool} {
		if file != nil {
			err = errors.Join(err, file.Close())
		}
	}
	return err
}

// recognise tells the format by the first bytes.
func (in *input) recognise() (source, error) {
	r := bufio.NewReaderSize(in, bufferSize)
	zipped := startsWith(r, gzipMagic)
	if zipped {
		z, err := gzip.NewReader(r)
		if err != nil {
			return nil, damagedGzip(err)
		}
		r = bufio.NewReaderSize(gunzipper{z}, bufferSize)
	}
	switch {
	case !startsWith(r, parquetMagic+"\x15"): // the first field of a page header or of the footer
		return openText(newLineReader(r, in.size == 0))
	case in.file != nil && in.size > 0 && !zipped:
		return openParquet(in.file, in.size, func(share float64) { in.done.Store(int64(share * float64(in.size))) })
	}
	size, err := in.copyToDisk(r)
	if err != nil {
		return nil, fmt.Errorf("copying Parquet data to a temporary file: %w", err)
	}
	return openParquet(in.spool, size, func(float64) {})
}

// startsWith waits for no more bytes than it takes to tell.
func startsWith(r *bufio.Reader, magic string) bool {
	for i := range len(magic) {
		if start, err := r.Peek(i + 1); err != nil || start[i] != magic[i] {
			return false
		}
	}
	return true
}

// copyToDisk serves Parquet, which is read from its end.
func (in *input) copyToDisk(r io.Reader) (size int64, err error) {
	if in.spool, err = os.CreateTemp("", "fraudd-*.parquet"); err != nil {
		return 0, err
	}
	if err := os.Remove(in.spool.Name()); err != nil {
		return 0, err
	}
	return io.Copy(in.spool, r)
}

// gunzipper explains its errors.
type gunzipper struct{ z *gzip.Reader }

func (g gunzipper) Read(p []byte) (int, error) {
	n, err := g.z.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damagedGzip(err)
	}
	return n, err
}

func damagedGzip(err error) error {
	return fmt.Errorf("the gzip data is cut off or damaged (%w); copy the file again", err)
}
