package valkeystore

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"github.com/fraudd/fraudd/adapters/internal/codec"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

const (
	// mostExamined bounds the work on one page, and longestRun that of all shards in one round trip.
	mostExamined = 10_000
	longestRun   = 4096
)

// A waiting is a review with its payment's id.
type waiting struct {
	codec.Review
	id string
}

// Reviews goes through the narrowest list that lua/reviews.lua keeps for the scope.
func (s *Store) Reviews(ctx context.Context, scope ports.ReviewScope) (page ports.ReviewPage, err error) {
	var ids []string
	var open int
	sieve, list, after := codec.NewSieve(scope, mostExamined), listOf(scope), scope.After
	for length, more := scope.Limit+1, true; more; length = min(4*length, 1+longestRun/len(s.shards)) {
		var run []waiting
		if run, after, open, err = s.readReviews(ctx, list, after, length); err != nil {
			return page, err
		}
		for i := 0; more && i < len(run); i++ {
			var taken bool
			if taken, more = sieve.Offer(&run[i].Review); taken {
				ids = append(ids, run[i].id)
			}
		}
		more = more && after != nil
	}
	records, err := s.Find(ctx, ids)
	if err != nil {
		return page, err
	}
	page = sieve.Page(records, open)
	for _, r := range page.Records {
		r.Outcome.Evidence = nil
	}
	return page, nil
}

const wholeList = "0"

// listOf returns what the members of a list begin with.
func listOf(scope ports.ReviewScope) string {
	for i, name := range codec.NamesOf(scope.Account, scope.Merchant, scope.Rule) {
		if name != 0 {
			return string(binary.BigEndian.AppendUint64([]byte(strconv.Itoa(i+1)), name))
		}
	}
	return wholeList
}

// readReviews merges up to length of each shard's list, as far as no shard can have another in
// between. That is up to a rank, which is nil at the list's end. It also counts all open reviews.
func (s *Store) readReviews(ctx context.Context, list string, after *fraud.Rank, length int) (run []waiting, upTo *fraud.Rank, open int, _ error) {
	start, beyond := list, strings.Repeat("\xff", codec.RankSize)
	if after != nil {
		start += string(codec.AppendRank(nil, *after)) + beyond
	}
	calls := s.onShards(readReviews, "["+start, "("+list+beyond, strconv.Itoa(length))
	if err := s.run(ctx, calls...); err != nil {
		return nil, nil, 0, err
	}
	for _, c := range calls {
		own, count, err := waitingIn(c, len(list))
		if err != nil {
			return nil, nil, 0, s.named(err)
		}
		if len(own) == length && (upTo == nil || own[length-1].Compare(*upTo) < 0) {
			upTo = &own[length-1].Rank
		}
		run, open = append(run, own...), open+count
	}
	run = slices.DeleteFunc(run, func(w waiting) bool { return upTo != nil && w.Compare(*upTo) > 0 })
	slices.SortFunc(run, func(a, b waiting) int { return a.Compare(b.Rank) })
	return run, upTo, open, nil
}

// waitingIn reads one shard's reply, whose members begin with skip bytes that name their list.
func waitingIn(c *call, skip int) (run []waiting, open int, _ error) {
	reply, err := c.reply.ToArray()
	if err != nil {
		return nil, 0, err
	}
	count, countErr := reply[0].AsInt64()
	members, membersErr := reply[1].AsStrSlice()
	run = make([]waiting, len(members))
	for i, member := range members {
		if run[i].Review, err = codec.DecodeReview([]byte(member[skip:])); err != nil {
			return nil, 0, err
		}
		run[i].id = member[skip+codec.ReviewSize:]
	}
	return run, int(count), cmp.Or(countErr, membersErr)
}
