package valkeystore

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
)

const (
	format      = "1"
	cardKeySize = 32
	slots       = 16384
	metaTag     = "all"
	// Each shard costs a call for each batch. With two, a cluster can grow to twice its primaries.
	shardsPerPrimary = 2
)

// The stages of a store.
const (
	making    = "making"
	restoring = "restoring"
	whole     = "whole"
)

// ErrNoStore says that there is nothing to read.
var ErrNoStore = errors.New("there is none; give the URL and the prefix that `fraudd serve` was given")

// A shard is the keys that lua/shard.lua names. They hold the records of some ids.
type shard []string

func (sh shard) events() string { return sh[len(sh)-1] }

func (s *Store) keys(tag string, names ...string) []string {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = fmt.Sprintf("%s:{%s}:%s", s.Prefix, tag, name)
	}
	return keys
}

// metaKeys are those that lua/meta.lua names, but for a draft.
func (s *Store) metaKeys() []string { return s.keys(metaTag, "meta", "seats", "checkpoint") }

func (s *Store) onMeta(script script, args ...string) *call {
	return &call{script: script, keys: s.metaKeys(), args: args}
}

func (s *Store) onShards(script script, args ...string) []*call {
	calls := make([]*call, len(s.shards))
	for i, keys := range s.shards {
		calls[i] = &call{script: script, keys: keys, args: args}
	}
	return calls
}

// A portion is the indices of some ids that belong to one shard.
type portion struct {
	shard   shard
	indices []int
}

// portions deals out n ids, in order and few enough at a time for one call.
func (s *Store) portions(n int, id func(i int) string) (portions []portion) {
	byShard := make([][]int, len(s.shards))
	for i := range n {
		k := xxhash.Sum64String(id(i)) % uint64(len(s.shards))
		byShard[k] = append(byShard[k], i)
	}
	for k, indices := range byShard {
		for chunk := range slices.Chunk(indices, mostPerCall) {
			portions = append(portions, portion{s.shards[k], chunk})
		}
	}
	return portions
}

// load learns the store's layout and card key. Whoever comes first chooses those, and any who
// come meanwhile help to make the shards.
func (s *Store) load(ctx context.Context) error {
	c := s.onMeta(readMeta)
	if s.Purpose != ToRead {
		tags, err := s.chooseTags(ctx)
		if err != nil {
			return err
		}
		key := make([]byte, cardKeySize)
		rand.Read(key)
		c = s.onMeta(makeMeta, "format", format, "store", rand.Text(), "stage", making, "shards", strings.Join(tags, " "), "card_key", hex.EncodeToString(key))
	}
	if err := s.try(ctx, c); err != nil {
		return err
	}
	meta, err := c.reply.AsStrMap()
	if err != nil {
		return err
	}
	s.id, s.stage = meta["store"], meta["stage"]
	s.cardKey, err = hex.DecodeString(meta["card_key"])
	for tag := range strings.FieldsSeq(meta["shards"]) {
		s.shards = append(s.shards, s.keys(tag, "state", "records", "evidence", "editions", "order", "accounts", "reviews", "events"))
	}
	switch {
	case len(meta) == 0, s.stage == making && s.Purpose == ToRead:
		return ErrNoStore
	case meta["format"] != format:
		return fmt.Errorf("it has format %q, and this fraudd reads only %s; upgrade fraudd", meta["format"], format)
	case err != nil || len(s.cardKey) != cardKeySize || len(s.shards) == 0:
		return fmt.Errorf("the key %s is damaged; restore a backup under a new prefix", c.keys[0])
	case s.stage == restoring && s.Purpose != ToRestore:
		return errors.New("a restore into it has not finished; wait for that, or run `fraudd restore` again")
	case s.stage != making:
		return nil
	}
	if err := s.try(ctx, s.onShards(foundShard, randomMark(), flag(false))...); err != nil {
		return err
	}
	// A shard that was left by an earlier store must keep this one from being used.
	if err := s.try(ctx, s.onShards(checkShard)...); err != nil {
		return err
	}
	return s.try(ctx, s.onMeta(changeMeta, "stage", whole))
}

// chooseTags returns the hash tag of each shard. They lie evenly over a cluster's slots.
func (s *Store) chooseTags(ctx context.Context) ([]string, error) {
	if !s.isCluster() {
		return []string{"0"}, nil
	}
	ctx, stop := context.WithTimeoutCause(ctx, patience, errSilent)
	defer stop()
	// Any node could answer, so the one that has the store's meta key is asked.
	info, err := s.client.Do(ctx, s.client.B().ClusterInfo().Build().SetSlot(s.metaKeys()[0])).ToString()
	if err != nil {
		return nil, explain(ctx, err)
	}
	primaries := 1
	_, size, _ := strings.Cut(info, "cluster_size:")
	_, _ = fmt.Sscan(size, &primaries) // a cluster with no slots refuses the next call
	tags := make([]string, shardsPerPrimary*max(primaries, 1))
	for n, left := 0, len(tags); left > 0; n++ {
		tag := strconv.Itoa(n)
		command := s.client.B().Get().Key(tag).Build()
		// Only the middle third of a shard's share will do, as primaries' ranges are not exact.
		third := int(command.Slot()) * 3 * len(tags) / slots
		if third%3 == 1 && tags[third/3] == "" {
			tags[third/3], left = tag, left-1
		}
	}
	return tags, nil
}

// randomMark tells one write's place in a stream from that of another which took it after a failover.
func randomMark() string { return strconv.FormatUint(mathrand.Uint64()|1, 10) }
