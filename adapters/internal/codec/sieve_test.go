package codec_test

import (
	"slices"
	"testing"

	"github.com/fraudd/fraudd/adapters/internal/codec"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

func TestASieveThatGivesUpSaysWhereToGoOn(t *testing.T) {
	var pages [][]float64
	for scope := (ports.ReviewScope{MinAmount: 4, Limit: 2}); pages == nil || scope.After != nil; {
		sieve, losses := codec.NewSieve(scope, 4), []float64{}
		for i, amount := range []float64{5, 5, 5, 0, 0, 0, 0, 0, 0, 0, 5} {
			r := codec.Review{Rank: fraud.Rank{Loss: float64(20 - i)}, Amount: amount}
			if scope.After != nil && r.Compare(*scope.After) <= 0 {
				continue
			}
			if taken, more := sieve.Offer(&r); !more {
				break
			} else if taken {
				losses = append(losses, r.Loss)
			}
		}
		pages, scope.After = append(pages, losses), sieve.Page(nil, 0).Next
	}
	if want := [][]float64{{20, 19}, {18}, {}, {10}}; !slices.EqualFunc(pages, want, slices.Equal) {
		t.Errorf("the pages are %v, want %v", pages, want)
	}
}
