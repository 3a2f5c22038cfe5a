package wire

import (
	"bytes"
	"errors"
	"io"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/fuzztest"
)

func FuzzMailbox(f *testing.F) {
	f.Add(uint32(1), uint32(10), uint8(1), uint8(1), []byte("\x00\x00\x80\x3f\x02\x00\x00\x00hi"))
	f.Add(uint32(2), uint32(16), uint8(2), uint8(0), []byte("sixteen bytes..."))
	f.Add(uint32(0), uint32(3), uint8(0), uint8(0), []byte("no\xff"))
	f.Add(uint32(pieceRows), uint32(requestRoom), uint8(0), uint8(255), []byte("\xff\xff\xff\xff"))
	f.Add(^uint32(0), ^uint32(0), uint8(255), uint8(255), []byte{})
	requests, responses := mailboxes(make([]byte, sharedBytes(2)))
	f.Fuzz(func(t *testing.T, count, size uint32, width, textWidth uint8, body []byte) {
		fuzztest.Budget(t, 32*requestRoom)
		for _, m := range []mailbox{requests, responses} {
			m.count.Store(count)
			m.size.Store(size)
			defer clear(m.body[:copy(m.body, body)])
		}

		rows, err := requests.rows(fraud.Rows{Width: int(width), TextWidth: int(textWidth)})
		held := floatBytes * len(rows.Numbers)
		for _, text := range rows.Texts {
			held += 4 + len(text)
		}
		if held > min(int(size), len(requests.body)) || rows.N > pieceRows {
			t.Errorf("%d bytes gave %d rows of %d", size, rows.N, held)
		}
		if err == nil && (rows.N != int(count) || len(rows.Numbers) != rows.N*rows.Width || len(rows.Texts) != rows.N*rows.TextWidth) {
			t.Errorf("%d rows have %d numbers and %d texts", rows.N, len(rows.Numbers), len(rows.Texts))
		}

		out := fraud.NewScores(max(int(width), 1), 2)
		if err := responses.scores(out); err != nil {
			if len(err.Error()) > 3*longestWord {
				t.Errorf("the error has %d bytes", len(err.Error()))
			}
		} else if int(count) != out.Len() || int(size) != floatBytes*len(out.P) || !bytes.HasPrefix(responses.body, bytesOf(out.P)) {
			t.Errorf("%d rows of %d bytes passed for %d", count, size, out.Len())
		}
	})
}

func TestOldRingsDoNotHideTheEndOfABell(t *testing.T) {
	for _, rings := range []int{0, 1, 1000} {
		var pipe [2]int
		if err := unix.Pipe2(pipe[:], unix.O_CLOEXEC|unix.O_NONBLOCK); err != nil {
			t.Fatal(err)
		}
		box, _ := mailboxes(make([]byte, sharedBytes(2)))
		e := newEar(pipe[0], &box)
		defer e.Close()
		_, err := unix.Write(pipe[1], make([]byte, rings))
		closeAll(pipe[1])
		time.Sleep(10 * time.Millisecond) // for the runtime's poller to see both while nobody waits
		if err := errors.Join(err, e.SetReadDeadline(time.Now().Add(5*time.Second))); err != nil {
			t.Fatal(err)
		}
		if err := e.sleep(1); !errors.Is(err, io.EOF) {
			t.Fatalf("after %d rings, got %v", rings, err)
		}
	}
}
