// Package journal keeps values by key in a file of JSON lines that only grows, so
// that a crash costs at most the line being written.
package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"sync"
)

// Journal is an open file of values. It is safe for concurrent use.
type Journal[T any] struct {
	mu     sync.Mutex
	file   *os.File
	values map[string]T
}

type record[T any] struct {
	Key   string `json:"key"`
	Value T      `json:"value"`
	// Sum is the CRC-32 of the record's JSON without it.
	Sum uint32 `json:"sum,omitempty"`
}

func (r record[T]) sum() (uint32, error) {
	r.Sum = 0
	text, err := json.Marshal(r)
	return crc32.ChecksumIEEE(text), err
}

// Open reads a journal, or makes it and its folder. It passes over any line that is
// torn or altered.
func Open[T any](path string) (*Journal[T], error) {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	j := &Journal[T]{file: file, values: map[string]T{}}
	if err := errors.Join(j.read(), syncDir(dir)); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return j, nil
}

func (j *Journal[T]) read() error {
	text, err := io.ReadAll(j.file)
	if err != nil {
		return err
	}
	for line := range bytes.Lines(text) {
		var r record[T]
		if json.Unmarshal(line, &r) != nil {
			continue
		}
		if sum, err := r.sum(); err == nil && sum == r.Sum {
			j.values[r.Key] = r.Value
		}
	}
	if len(text) > 0 && text[len(text)-1] != '\n' {
		_, err = j.file.WriteString("\n") // or a torn line would swallow the next
	}
	return err
}

// syncDir makes the name of a new file as durable as its contents.
func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Find returns the value that was last added under key.
func (j *Journal[T]) Find(key string) (value T, found bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	value, found = j.values[key]
	return value, found
}

// Add returns once the value is on disk.
func (j *Journal[T]) Add(key string, value T) (err error) {
	r := record[T]{Key: key, Value: value}
	if r.Sum, err = r.sum(); err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := json.NewEncoder(j.file).Encode(r); err != nil {
		return err
	}
	j.values[key] = value
	return j.file.Sync()
}

// Close closes the file.
func (j *Journal[T]) Close() error { return j.file.Close() }
