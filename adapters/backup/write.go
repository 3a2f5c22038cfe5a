package backup

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/fraudd/fraudd/adapters/internal/codec"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// Source is a store that may be in use.
type Source interface {
	ports.Store
	CardKey() []byte
}

// Write writes all that the store had when it began, and perhaps some of what came since.
func Write(ctx context.Context, to io.Writer, from Source) error {
	cardKey := from.CardKey()
	if len(cardKey) != cardKeySize {
		return errors.New("the store's card key is missing or is not its own; put card.key back first")
	}
	// A checkpoint knows only of stored payments, so a scan that begins later has them all.
	checkpoint, err := from.Checkpoint(ctx)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(to, magic+version+"\n"); err != nil {
		return err
	}
	compressor, err := zstd.NewWriter(to, zstd.WithWindowSize(window), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	w := &writer{to: compressor, sum: sha256.New(), written: make(map[uint64]bool)}
	w.frame(cardKeyFrame, cardKey)
	for part := range slices.Chunk(checkpoint, longestFrame) {
		w.frame(checkpointFrame, part)
	}
	if err := w.records(ctx, from); err != nil {
		return err
	}
	w.frame(endFrame, w.sum.Sum(nil))
	return cmp.Or(w.err, compressor.Close())
}

// A writer does nothing after its first error.
type writer struct {
	to  io.Writer
	sum hash.Hash
	err error

	encoder  codec.Encoder
	editions codec.Editions
	written  map[uint64]bool
	kept     int
	buffer   []byte
}

func (w *writer) frame(kind byte, contents []byte) {
	if kind == checkpointFrame || kind == editionFrame {
		w.kept += len(contents)
	}
	if len(contents) > longestFrame || w.kept > mostKept {
		w.err = cmp.Or(w.err, fmt.Errorf("a backup can hold neither a record of over %d MiB nor a checkpoint of over %d", longestFrame>>20, mostKept>>20))
	}
	if w.err == nil {
		w.buffer = append(binary.AppendUvarint(append(w.buffer[:0], kind), uint64(len(contents))), contents...)
		w.sum.Write(w.buffer)
		_, w.err = w.to.Write(w.buffer)
	}
}

func (w *writer) records(ctx context.Context, from Source) error {
	batch := make([]*fraud.Record, 0, batchLength)
	for r, err := range from.Scan(ctx, ports.Scope{}) {
		if batch = append(batch, r); err == nil && len(batch) == batchLength {
			err, batch = w.batch(ctx, from, batch), batch[:0]
		}
		if err != nil {
			return err
		}
	}
	return w.batch(ctx, from, batch)
}

// batch finds some scanned records again, for their evidence.
func (w *writer) batch(ctx context.Context, from Source, scanned []*fraud.Record) error {
	ids := make([]string, len(scanned))
	for i, r := range scanned {
		ids[i] = r.ID
	}
	found, err := from.Find(ctx, ids)
	for i := 0; err == nil && i < len(found); i++ {
		// Retention may have taken one meanwhile, and freed its id.
		if found[i] != nil && found[i].Position() == scanned[i].Position() {
			err = w.record(found[i])
		}
	}
	return err
}

func (w *writer) record(r *fraud.Record) error {
	if r.Outcome != nil && r.Outcome.Evidence != nil {
		edition, err := w.editions.Encode(r.Outcome.Evidence.Edition)
		if err != nil {
			return err
		}
		if edition != nil && !w.written[edition.ID] {
			w.written[edition.ID] = true
			w.frame(editionFrame, edition.Value)
		}
		evidence, err := w.encoder.Evidence(r.Outcome.Evidence, edition)
		if err != nil {
			return err
		}
		w.frame(evidenceFrame, evidence)
	}
	value, err := w.encoder.Record(r)
	if err != nil {
		return err
	}
	w.frame(recordFrame, append(codec.AppendPosition(nil, r.Position()), value...))
	return w.err
}
