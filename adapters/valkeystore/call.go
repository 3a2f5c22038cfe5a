package valkeystore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/valkey-io/valkey-go"
)

const (
	// patience is how long a round trip may take, and patiencePerByte gives a large one more.
	patience        = 2 * time.Second
	patiencePerByte = 2 * time.Microsecond
	// mostPerCall keeps a script short, and its records within what Lua can unpack.
	mostPerCall = 256
)

var (
	errClosed   = errors.New("the store is closed")
	errSilent   = errors.New("it does not answer in time")
	errFull     = errors.New("it is out of memory; raise its maxmemory, or shorten the retention")
	errReplaced = errors.New("all or part of the store has been flushed or replaced; " +
		"bring its data back, or restore a backup under a new prefix and restart fraudd")
	errNoEdition = errors.New("a shard lacks an edition")
)

// A call is one run of a script, on keys that share a slot.
type call struct {
	script     script
	keys, args []string

	reply valkey.ValkeyMessage
	err   error
}

// run makes some calls at once, unless the store is known to be down.
func (s *Store) run(ctx context.Context, calls ...*call) error {
	if err := s.reachable(); err != nil {
		return err
	}
	return s.named(s.try(ctx, calls...))
}

// try returns the first of the calls' errors. It repeats only those that a server did not begin,
// for want of the script.
func (s *Store) try(ctx context.Context, calls ...*call) (err error) {
	size, commands := 0, make([]valkey.Completed, len(calls))
	for i, c := range calls {
		_, digest := c.script()
		commands[i] = s.client.B().Evalsha().Sha1(digest).Numkeys(int64(len(c.keys))).Key(c.keys...).Arg(s.id).Arg(c.args...).Build()
		for _, arg := range c.args {
			size += len(arg)
		}
	}
	ctx, stop := context.WithTimeoutCause(ctx, patience+time.Duration(size)*patiencePerByte, errSilent)
	defer stop()

	var unknown []*call
	var again []valkey.Completed
	for i, result := range s.client.DoMulti(ctx, commands...) {
		c := calls[i]
		c.reply, c.err = result.ToMessage()
		if refusal, ok := valkey.IsValkeyErr(c.err); ok && refusal.IsNoScript() {
			source, _ := c.script()
			unknown = append(unknown, c)
			again = append(again, s.client.B().Eval().Script(source).Numkeys(int64(len(c.keys))).Key(c.keys...).Arg(s.id).Arg(c.args...).Build())
		}
	}
	if len(again) > 0 {
		for i, result := range s.client.DoMulti(ctx, again...) {
			unknown[i].reply, unknown[i].err = result.ToMessage()
		}
	}
	for _, c := range calls {
		c.err = explain(ctx, c.err)
		err = cmp.Or(err, c.err)
	}
	return err
}

// explain puts an error of the client or a server in an operator's words.
func explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	switch code, reason, _ := strings.Cut(err.Error(), " "); code {
	case "OOM":
		return errFull
	case "REPLACED":
		return errReplaced
	case "NOEDITION":
		return errNoEdition
	case "REFUSED":
		return errors.New(reason)
	}
	return err
}

// named says where an error comes from.
func (s *Store) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s, err)
}

// flag is a truth as scripts take it.
func flag(b bool) string {
	if b {
		return "1"
	}
	return "0"
}
