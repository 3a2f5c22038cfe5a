package wire

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire/pluginv1"
	"github.com/fraudd/fraudd/ports"
)

// canShare says that this system has the shared lane.
const canShare = true

const (
	// offerPatience is the longest that a batch waits for an answer to Share.
	offerPatience = time.Second
	// mostIgnored is how many offers in a row may go unanswered before a lane stops making them.
	// One alone may only have met a busy moment.
	mostIgnored = 3
)

// shared is the lane through memory that host and plugin both map. It is made anew after any
// failure but a refusal. What it cannot carry, its stream does.
type shared struct {
	*stream
	*sharing

	// mu keeps the link from being taken down while it is in use.
	mu   sync.Mutex
	link *link
	// ignored counts the offers since the last that was answered.
	ignored int
}

// link is the host's end of one Share call.
type link struct {
	memory              []byte
	requests, responses mailbox
	turn                uint32
	// bell wakes the plugin. ear hears the plugin's, and ends when that does.
	bell int
	ear  *ear
	// end ends the call, and unwatch the wait for the scorer's end.
	end     context.CancelFunc
	unwatch func() bool
}

func newLane(s *stream, common *sharing) lane { return &shared{stream: s, sharing: common} }

func (s *shared) score(rows fraud.Rows, out fraud.Scores, limit time.Duration) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link == nil && s.claimed && !s.refused.Load() && s.ignored < mostIgnored {
		began := time.Now()
		if err := s.connect(out.Classes, min(limit/2, offerPatience)); err != nil {
			return err
		}
		s.failed.Store(s.link == nil)
		limit -= time.Since(began)
	}
	if s.link == nil || !s.link.requests.putRows(rows) {
		return s.stream.score(rows, out, limit)
	}
	err := s.link.exchange(limit)
	if err == nil {
		err = s.link.responses.scores(out)
	}
	if _, inStep := errors.AsType[ports.Refusal](err); err != nil && !inStep {
		s.disconnect()
	}
	return err
}

// connect leaves the lane without a link if the plugin cannot have one, or does not answer in time.
func (s *shared) connect(classes int, limit time.Duration) error {
	l, offer, lent, err := newLink(classes)
	if err != nil {
		return nil // the system may be short of descriptors, and the stream needs none
	}
	defer closeAll(lent...)
	var ctx context.Context
	ctx, l.end = context.WithCancel(s.life)
	timer := time.AfterFunc(limit, l.end)
	call, err := s.service.Share(ctx, offer)
	if err == nil {
		_, err = call.Recv()
	}
	late := !timer.Stop()
	if err == nil && !late {
		s.link, l.unwatch = l, context.AfterFunc(s.life, func() { s.hangUp(l) })
		s.ignored = 0
		return nil
	}
	l.close()
	switch {
	case s.life.Err() != nil:
		return ErrGone
	case late:
		s.ignored++
	case errors.Is(callError(s.life, err), ErrGone):
		return ErrGone
	default:
		s.refused.Store(true)
	}
	return nil
}

func (s *shared) disconnect() {
	s.link.unwatch()
	s.link.close()
	s.link = nil
}

// hangUp ends a link from any goroutine.
func (s *shared) hangUp(l *link) {
	_ = l.ear.Close() // which ends any wait
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link == l {
		s.disconnect()
	}
}

// newLink also returns the descriptors that are only there for the plugin to open.
func newLink(classes int) (l *link, offer *pluginv1.ShareRequest, lent []int, err error) {
	file, err := unix.MemfdCreate("fraudd", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, nil, nil, err
	}
	l = new(link)
	toPlugin, toHost := [2]int{-1, -1}, [2]int{-1, -1}
	err = unix.Ftruncate(file, int64(sharedBytes(classes)))
	if err == nil { // or a plugin that truncated it would crash the host
		_, err = unix.FcntlInt(uintptr(file), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK|unix.F_SEAL_GROW|unix.F_SEAL_SEAL)
	}
	if err == nil {
		err = errors.Join(unix.Pipe2(toPlugin[:], unix.O_CLOEXEC|unix.O_NONBLOCK), unix.Pipe2(toHost[:], unix.O_CLOEXEC|unix.O_NONBLOCK))
	}
	if err == nil {
		l.memory, err = unix.Mmap(file, 0, sharedBytes(classes), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if lent = []int{file, toPlugin[0], toHost[1]}; err != nil {
		closeAll(append(lent, toPlugin[1], toHost[0])...)
		return nil, nil, nil, err
	}
	l.requests, l.responses = mailboxes(l.memory)
	l.bell, l.ear = toPlugin[1], newEar(toHost[0], &l.responses)

	path := func(fd int) string { return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), fd) }
	offer = &pluginv1.ShareRequest{Memory: path(file), Token: make([]byte, tokenBytes), PluginBell: path(toPlugin[0]), HostBell: path(toHost[1])}
	rand.Read(offer.Token)
	copy(l.memory, offer.Token)
	return l, offer, lent, nil
}

// exchange posts the request that is in its mailbox, and waits for the response.
func (l *link) exchange(limit time.Duration) error {
	l.turn++
	post(&l.requests, l.turn, l.bell)
	if l.ear.await(&l.responses, l.turn) {
		return nil
	}
	err := l.ear.SetReadDeadline(time.Now().Add(limit))
	if err == nil {
		err = l.ear.sleep(l.turn)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, os.ErrDeadlineExceeded):
		return errLate
	}
	return ErrGone
}

func (l *link) close() {
	l.end()
	closeAll(l.bell)
	_, _ = l.ear.Close(), unix.Munmap(l.memory)
}
