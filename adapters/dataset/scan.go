package dataset

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/fraudd/fraudd/core/name"
)

// workers is capped to bound memory. Reading the file keeps no more of them busy.
func workers() int { return min(runtime.GOMAXPROCS(0), 8) }

// slot carries one block, and what was made of it, from a worker to the consumer.
type slot[T any] struct {
	block block
	part  T
	ready chan error
}

// scan reads every row of f. It calls convert for several blocks at once, and
// then consume for each in the file's order, on the caller's goroutine. A part
// comes to convert as an earlier call left it, so that its memory is used again.
func scan[T any](ctx context.Context, f *File, want selection, convert, consume func(b *block, part *T) error) error {
	if f.spent {
		return f.errorf("its rows have been read already")
	}
	f.spent = true
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	slots := 2*workers() + 1
	p := &pipeline[T]{file: f, want: want, convert: convert}
	p.free, p.ordered = make(chan *slot[T], slots), make(chan *slot[T], slots)
	for range slots {
		p.free <- &slot[T]{ready: make(chan error, 1)}
	}
	// Nothing waits for the workers, since one may be stuck on a silent pipe.
	for range workers() {
		go p.work(ctx)
	}

	var totals sighting
	for {
		s, err := p.next(ctx)
		switch {
		case errors.Is(err, io.EOF) && totals.seen():
			return f.cellError(totals, "starts a last row that looks like totals; remove that row")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		if s.block.rows() > 0 {
			if err := consume(&s.block, &s.part); err != nil {
				return err
			}
			totals = totalsRow(&s.block)
		}
		p.free <- s
	}
}

type pipeline[T any] struct {
	file          *File
	want          selection
	convert       func(*block, *T) error
	free, ordered chan *slot[T]

	reading sync.Mutex
	ended   bool
}

// work converts the blocks that it reads itself, while they are in its core's cache.
func (p *pipeline[T]) work(ctx context.Context) {
	for {
		s, err := receive(ctx, p.free)
		if err != nil || !p.read(s) {
			return
		}
		if err = p.file.source.split(&s.block, p.want); err != nil {
			err = p.file.locate(err)
		}
		s.ready <- cmp.Or(p.convert(&s.block, &s.part), err) // the earlier fault first
	}
}

func (p *pipeline[T]) read(s *slot[T]) bool {
	p.reading.Lock()
	defer p.reading.Unlock()
	if p.ended {
		return false
	}
	err := p.file.source.read(&s.block, p.want)
	p.ordered <- s
	if err != nil {
		p.ended = true
		s.ready <- p.file.locate(err)
	}
	return err == nil
}

func (p *pipeline[T]) next(ctx context.Context) (*slot[T], error) {
	s, err := receive(ctx, p.ordered)
	if err != nil {
		return nil, err
	}
	fault, err := receive(ctx, s.ready)
	return s, cmp.Or(err, fault)
}

func receive[T any](ctx context.Context, c <-chan T) (T, error) {
	var value T
	select {
	case value = <-c:
	case <-ctx.Done():
	}
	return value, ctx.Err()
}

// totalsRow returns the first cell of b's last row if it reads like a spreadsheet's sum.
func totalsRow(b *block) sighting {
	first := b.sight(b.rows()-1, 0)
	if slices.Contains([]string{"total", "total:", "totals", "grand total", "sum"}, name.Fold(first.value)) {
		return first
	}
	return sighting{}
}
