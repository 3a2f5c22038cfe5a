package valkeystore

import (
	"context"
	"crypto/rand"
	"slices"
	"strconv"
)

// partSize keeps a large checkpoint from holding up the calls that share its connection.
const partSize = 1 << 20

// SaveCheckpoint sends a draft in parts, which then takes the old one's place.
func (s *Store) SaveCheckpoint(ctx context.Context, checkpoint []byte) error {
	name := rand.Text()
	keys := append(s.metaKeys(), s.keys(metaTag, "draft:"+name)...)
	parts := slices.AppendSeq([][]byte{[]byte(name)}, slices.Chunk(checkpoint, partSize))
	for _, part := range parts {
		if err := s.run(ctx, &call{script: draftPart, keys: keys, args: []string{string(part)}}); err != nil {
			return err
		}
	}
	return s.run(ctx, &call{script: adoptDraft, keys: keys, args: []string{strconv.Itoa(len(parts))}})
}

// Checkpoint begins again if another daemon saves one meanwhile.
func (s *Store) Checkpoint(ctx context.Context) (checkpoint []byte, _ error) {
	var name string
	for i := 1; ; i++ {
		c := s.onMeta(readPart, strconv.Itoa(i))
		if err := s.run(ctx, c); err != nil {
			return nil, err
		}
		reply, err := c.reply.AsStrSlice()
		if err != nil {
			return nil, s.named(err)
		}
		if i > 1 && reply[0] != name {
			checkpoint, i = nil, 0
			continue
		}
		if name, checkpoint = reply[0], append(checkpoint, reply[1]...); len(reply[1]) < partSize {
			return checkpoint, nil
		}
	}
}
