package httpapi

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/valyala/fasthttp"

	"github.com/fraudd/fraudd/core/access"
	"github.com/fraudd/fraudd/core/scoring"
)

const (
	maxBody = 64 << 20
	// maxPaymentBody holds the largest payment, or the most labels.
	maxPaymentBody = 4 << 20
	// maxSkipped is the most that is read past to keep a connection.
	maxSkipped = 64 << 10
	// chunked is the length of a body that declares none.
	chunked = -1
)

func (r *route) bodyLimit() int {
	switch {
	case !r.role.Works():
		return access.SmallBody
	case r.pattern == "/v1/decisions" || r.pattern == "/v1/labels" || r.pattern == tryPath:
		return maxPaymentBody
	}
	return maxBody
}

// oversized marks a request whose declared length is past every limit.
const oversized = "Fraudd-Oversized"

// allowForBody gives a large body more time.
func allowForBody(h *fasthttp.RequestHeader) (config fasthttp.RequestConfig) {
	if length := h.ContentLength(); length > maxBody {
		// With a length, fasthttp would wait for the start of the body before it could be refused.
		h.SetContentLength(chunked)
		h.Set(oversized, "true")
	} else if length == chunked || length > access.SmallBody {
		config.ReadTimeout = bodyTimeout
	}
	return config
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// readBody makes all of a body the request's PostBody. If that took a buffer, it is for release.
func readBody(c *fasthttp.RequestCtx, limit int, ticket *access.Ticket) (buffer *[]byte, err error) {
	length, stream := c.Request.Header.ContentLength(), c.RequestBodyStream()
	if length > limit || length == chunked && c.Request.Header.Peek(oversized) != nil {
		return nil, tooLarge(limit)
	}
	// This leaves what fasthttp has read ahead, which for most requests is all there is.
	if _ = c.Request.CloseBodyStream(); stream == nil || len(c.PostBody()) == length {
		return nil, nil
	}
	buffer = buffers.Get().(*[]byte)
	if length == chunked {
		*buffer, err = readChunks(stream, *buffer, limit, ticket)
	} else if *buffer, err = resize((*buffer)[:0], length, ticket); err == nil {
		if _, err = io.ReadFull(stream, *buffer); err != nil {
			err = unreadable(err)
		}
	}
	if err == nil {
		c.Request.SetBodyRaw(*buffer)
	}
	return buffer, err
}

func readChunks(stream io.Reader, body []byte, limit int, ticket *access.Ticket) (_ []byte, err error) {
	body = body[:0]
	for filled := 0; filled <= limit; {
		if filled == len(body) {
			if body, err = resize(body, min(max(2*filled, access.SmallBody), limit+1), ticket); err != nil {
				return nil, err
			}
		}
		n, err := stream.Read(body[filled:])
		if filled += n; errors.Is(err, io.EOF) && filled <= limit {
			return body[:filled], nil
		} else if err != nil {
			return nil, unreadable(err)
		}
	}
	return nil, tooLarge(limit)
}

// resize lengthens a buffer, if the ticket can pay for that.
func resize(buffer []byte, size int, ticket *access.Ticket) ([]byte, error) {
	if size > access.SmallBody {
		if err := ticket.Reserve(size - len(buffer)); err != nil {
			return nil, err
		}
	}
	if size > cap(buffer) {
		buffer = append(make([]byte, 0, size), buffer...)
	}
	return buffer[:size], nil
}

func release(c *fasthttp.RequestCtx, buffer *[]byte) {
	if buffer == nil {
		return
	}
	if c.Request.ResetBody(); cap(*buffer) <= keptBuffer {
		buffers.Put(buffer)
	}
}

func tooLarge(limit int) error {
	if limit < 1<<20 {
		return fmt.Errorf("%w: its body may have %d KiB", scoring.ErrTooLarge, limit>>10)
	}
	return fmt.Errorf("%w: its body may have %d MiB", scoring.ErrTooLarge, limit>>20)
}

// leaveUnread gives up on a body, and on its connection too unless that is cheap to keep.
func leaveUnread(c *fasthttp.RequestCtx) {
	_ = c.Request.CloseBodyStream()
	length := c.Request.Header.ContentLength()
	if length == chunked || length > maxSkipped || length > 0 && c.Request.Header.ConnectionClose() {
		hangUp(c)
	}
}
