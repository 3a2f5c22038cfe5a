package valkeystore

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/fraudd/fraudd/adapters/internal/codec"
	"github.com/fraudd/fraudd/core/fraud"
)

// A write is a record with the terms on which lua/write.lua saves it.
type write struct {
	*fraud.Record
	// expected is the header that must be stored, or one of absent and anything.
	expected string
	// known is how many of the labels are not new, or "" if there is no event.
	known string
}

const (
	absent   = ""
	anything = "*"
)

// Claim makes one round trip.
func (s *Store) Claim(ctx context.Context, records []*fraud.Record) ([]bool, error) {
	return s.write(ctx, len(records), false, func(i int) write { return write{records[i], absent, "0"} })
}

// Amend makes one round trip, and another if a shard has yet to meet an edition.
func (s *Store) Amend(ctx context.Context, changes []fraud.Change) ([]bool, error) {
	return s.write(ctx, len(changes), false, func(i int) write {
		c := changes[i]
		w := write{Record: c.Record, expected: string(appendHeader(make([]byte, 0, headerSize), c.Position(), c.Since))}
		if event, ok := c.Event(); ok {
			w.known = strconv.Itoa(event.Known)
		}
		return w
	})
}

// Save needs a store that was opened [ToImport] or [ToRestore].
func (s *Store) Save(ctx context.Context, records []*fraud.Record) error {
	if s.Purpose == ToServe {
		return s.named(errors.New("a daemon may write to it only through the journal"))
	}
	_, err := s.write(ctx, len(records), true, func(i int) write { return write{Record: records[i], expected: anything} })
	return err
}

func (s *Store) write(ctx context.Context, n int, pastJournal bool, at func(i int) write) ([]bool, error) {
	if err := cmp.Or(s.reachable(), s.seated()); err != nil {
		return nil, err
	}
	writes := make([]write, n)
	for i := range writes {
		writes[i] = at(i)
	}
	portions := s.portions(n, func(i int) string { return writes[i].ID })
	calls, editions := make([]*call, len(portions)), make([][]*codec.Edition, len(portions))
	p := packer{editions: &s.editions}
	for k, portion := range portions {
		args, err := p.pack(writes, portion.indices, pastJournal)
		if err != nil {
			return nil, err
		}
		calls[k], editions[k] = &call{script: writeShard, keys: portion.shard, args: args}, p.used
	}
	if err := s.run(ctx, calls...); err != nil {
		if err := s.supplyEditions(ctx, calls, editions, err); err != nil {
			return nil, err
		}
	}
	saved := make([]bool, n)
	for k, portion := range portions {
		flags, err := calls[k].reply.ToString()
		if err != nil {
			return nil, s.named(err)
		}
		for j, i := range portion.indices {
			saved[i] = flags[j] == '1'
		}
	}
	return saved, nil
}

// supplyEditions repeats the calls that did nothing for want of an edition, if no others failed.
// Each shard has its own copies, so that no failover can part a record from its edition.
func (s *Store) supplyEditions(ctx context.Context, calls []*call, editions [][]*codec.Edition, failure error) error {
	var again []*call
	for k, c := range calls {
		if errors.Is(c.err, errNoEdition) {
			for j, edition := range editions[k] {
				c.args[editionsAt+2*j+1] = "=" + string(edition.Value) // which may be empty
			}
			again = append(again, c)
		} else if c.err != nil {
			return s.named(c.err)
		}
	}
	if again == nil {
		return failure
	}
	return s.run(ctx, again...)
}

// editionsAt is where the editions begin among the arguments.
const editionsAt = 3

// A packer makes the arguments of lua/write.lua.
type packer struct {
	editions *codec.Editions
	encoder  codec.Encoder
	buffer   []byte
	// used holds the editions of the last call of pack.
	used []*codec.Edition
}

func (p *packer) pack(writes []write, indices []int, pastJournal bool) ([]string, error) {
	p.used = nil
	args := make([]string, editionsAt, editionsAt+2+6*len(indices))
	for _, i := range indices {
		w := writes[i]
		record, err := p.encoder.Record(w.Record)
		if err != nil {
			return nil, err
		}
		p.buffer = append(appendReview(appendHeader(p.buffer[:0], w.Position(), w.Revision()), w.Record), record...)
		end := len(p.buffer)
		p.buffer = codec.AppendAccount(p.buffer, w.Account)
		both := string(p.buffer)
		evidence, err := p.evidence(w.Outcome)
		if err != nil {
			return nil, err
		}
		args = append(args, w.ID, both[:end], w.expected, both[end:], evidence, w.known)
	}
	args[0], args[1], args[2] = randomMark(), flag(pastJournal), strconv.Itoa(len(p.used))
	for _, edition := range slices.Backward(p.used) {
		args = slices.Insert(args, editionsAt, editionField(edition.ID), "")
	}
	return args, nil
}

// evidence returns "" for none. Any other begins with a byte of no meaning, as the rest may be empty.
func (p *packer) evidence(outcome *fraud.Outcome) (string, error) {
	if outcome == nil || outcome.Evidence == nil {
		return "", nil
	}
	edition, err := p.editions.Encode(outcome.Evidence.Edition)
	if err != nil {
		return "", err
	}
	if edition != nil && !slices.Contains(p.used, edition) {
		p.used = append(p.used, edition)
	}
	value, err := p.encoder.Evidence(outcome.Evidence, edition)
	return "=" + string(value), err
}
