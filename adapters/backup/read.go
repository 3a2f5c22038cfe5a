package backup

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/fraudd/fraudd/adapters/internal/codec"
	"github.com/fraudd/fraudd/core/fraud"
)

// Reader goes through a backup once. What it has given is known to be sound only at the end.
type Reader struct {
	from     *bufio.Reader
	sum      hash.Hash
	contents bytes.Buffer

	cardKey, checkpoint []byte
	editionValues       map[uint64][]byte
	editions            codec.Editions
	kept                int
	ended               bool
}

// NewReader reads as far as the card key.
func NewReader(from io.Reader) (*Reader, error) {
	buffered := bufio.NewReader(from)
	line, err := buffered.ReadSlice('\n')
	switch found, ours := strings.CutPrefix(string(line), magic); {
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull):
		return nil, err
	case err != nil || !ours:
		return nil, errors.New("it is not a backup; give a file that `fraudd backup` wrote")
	case found != version+"\n":
		return nil, fmt.Errorf("the backup has format %.8q, and this fraudd reads only %s; upgrade fraudd", strings.TrimSpace(found), version)
	}
	r := &Reader{sum: sha256.New(), editionValues: make(map[uint64][]byte)}
	// Without concurrency it starts no goroutine, and need not be closed.
	decompressor, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window))
	if err != nil {
		return nil, err
	}
	r.from = bufio.NewReader(decompressor)
	kind, key, err := r.frame()
	if err == nil && (kind != cardKeyFrame || len(key) != cardKeySize) {
		err = errors.New("it has no card key")
	}
	if err != nil {
		return nil, damaged(err)
	}
	r.cardKey = bytes.Clone(key)
	return r, nil
}

func damaged(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the backup is cut short; use a whole copy")
	}
	return fmt.Errorf("the backup is damaged (%w); use another copy", err)
}

// Verify reads the rest, and keeps none of it.
func (r *Reader) Verify() (err error) {
	for err == nil && !r.ended {
		_, err = r.batch()
	}
	return err
}

// frame returns contents that are good until the next call.
func (r *Reader) frame() (kind byte, contents []byte, err error) {
	if kind, err = r.from.ReadByte(); err != nil {
		return 0, nil, err
	}
	length, err := binary.ReadUvarint(r.from)
	if err != nil {
		return 0, nil, err
	} else if length > longestFrame {
		return 0, nil, errors.New("a frame is too long")
	}
	r.contents.Reset()
	if _, err := io.CopyN(&r.contents, r.from, int64(length)); err != nil {
		return 0, nil, err
	}
	if kind != endFrame {
		r.sum.Write(binary.AppendUvarint([]byte{kind}, length))
		r.sum.Write(r.contents.Bytes())
	}
	return kind, r.contents.Bytes(), nil
}

// batch returns the next records, and takes note of what lies between them.
func (r *Reader) batch() (records []*fraud.Record, _ error) {
	var evidence *fraud.Evidence
	for size := 0; !r.ended && (evidence != nil || len(records) < batchLength && size < longestFrame); {
		kind, contents, err := r.frame()
		switch size += len(contents); {
		case err != nil:
		case kind == recordFrame:
			var record *fraud.Record
			record, err = decodeRecord(contents, evidence)
			records, evidence = append(records, record), nil
		case evidence != nil:
			err = errors.New("some evidence has no record")
		case kind == evidenceFrame:
			evidence, err = r.editions.DecodeEvidence(contents, r.edition)
		case kind == endFrame:
			err = r.end(contents)
		default:
			err = r.keep(kind, contents)
		}
		if err != nil {
			return nil, damaged(err)
		}
	}
	return records, nil
}

func decodeRecord(contents []byte, evidence *fraud.Evidence) (*fraud.Record, error) {
	if len(contents) < codec.PositionSize {
		return nil, errors.New("a record has no position")
	}
	record, err := codec.DecodeRecord(codec.Position(contents), contents[codec.PositionSize:])
	if err == nil && record.Outcome != nil {
		record.Outcome.Evidence = evidence
	}
	return record, err
}

func (r *Reader) edition(id uint64) ([]byte, error) {
	value, ok := r.editionValues[id]
	if !ok {
		return nil, errors.New("it is missing")
	}
	return value, nil
}

func (r *Reader) keep(kind byte, contents []byte) error {
	switch r.kept += len(contents); {
	case r.kept > mostKept:
		return errors.New("its checkpoint is too long")
	case kind == checkpointFrame:
		r.checkpoint = append(r.checkpoint, contents...)
	case kind == editionFrame:
		r.editionValues[codec.EditionID(contents)] = bytes.Clone(contents)
	default:
		return fmt.Errorf("a frame is of the unknown kind %q", kind)
	}
	return nil
}

func (r *Reader) end(sum []byte) error {
	if !bytes.Equal(sum, r.sum.Sum(nil)) {
		return errors.New("its checksum is wrong")
	}
	_, err := r.from.ReadByte()
	if r.ended = errors.Is(err, io.EOF); r.ended {
		return nil
	}
	return cmp.Or(err, errors.New("there is more after its end"))
}
