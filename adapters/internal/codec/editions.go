package codec

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/fraudd/fraudd/adapters/internal/codec/storev1"
	"github.com/fraudd/fraudd/core/fraud"
)

// Edition is a [fraud.Edition] as it is kept: once, under a digest of its contents.
type Edition struct {
	ID    uint64
	Value []byte
}

// EditionID returns the id of an edition's value.
func EditionID(value []byte) uint64 {
	digest := sha256.Sum256(value)
	return binary.BigEndian.Uint64(digest[:])
}

// Editions encodes and decodes each edition only once. It is safe for concurrent use.
type Editions struct {
	encoded sync.Map // *fraud.Edition to *Edition
	decoded sync.Map // uint64 to *fraud.Edition
}

// Encode returns nil for no edition.
func (e *Editions) Encode(edition *fraud.Edition) (*Edition, error) {
	if edition == nil {
		return nil, nil
	}
	if known, ok := e.encoded.Load(edition); ok {
		return known.(*Edition), nil
	}
	value, err := proto.MarshalOptions{Deterministic: true}.Marshal(
		&storev1.Edition{Numbers: edition.Numbers, Texts: edition.Texts, Models: edition.Models})
	if err != nil {
		return nil, err
	}
	encoded := &Edition{ID: EditionID(value), Value: value}
	e.encoded.Store(edition, encoded)
	e.decoded.Store(encoded.ID, edition)
	return encoded, nil
}

// DecodeEvidence calls load for the value of an edition that it has not met.
func (e *Editions) DecodeEvidence(value []byte, load func(id uint64) ([]byte, error)) (*fraud.Evidence, error) {
	var m storev1.Evidence
	err := proto.Unmarshal(value, &m)
	if err != nil {
		return nil, err
	}
	evidence := &fraud.Evidence{Numbers: m.GetNumbers(), Texts: m.GetTexts()}
	if m.Edition != nil {
		if evidence.Edition, err = e.decode(m.GetEdition(), load); err != nil {
			return nil, fmt.Errorf("edition %x: %w", m.GetEdition(), err)
		}
	}
	return evidence, nil
}

func (e *Editions) decode(id uint64, load func(id uint64) ([]byte, error)) (*fraud.Edition, error) {
	if known, ok := e.decoded.Load(id); ok {
		return known.(*fraud.Edition), nil
	}
	value, err := load(id)
	if err != nil {
		return nil, err
	}
	var m storev1.Edition
	if err := proto.Unmarshal(value, &m); err != nil {
		return nil, err
	}
	edition := &fraud.Edition{Numbers: m.GetNumbers(), Texts: m.GetTexts(), Models: m.GetModels()}
	e.decoded.Store(id, edition)
	return edition, nil
}
