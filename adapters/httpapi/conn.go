package httpapi

import (
	"errors"
	"io"
	"net"
	"os"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
)

// lingerTime is how long a client that was refused may go on sending.
const lingerTime = 30 * time.Second

type politeListener struct {
	net.Listener
	readTimeout time.Duration
}

func (l politeListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &politeConn{Conn: conn, readTimeout: l.readTimeout}, nil
}

// politeConn closes in stages. To close with input unread would reset the connection, and a
// client that is still sending would get that error in place of its reply.
type politeConn struct {
	net.Conn
	lingers     atomic.Bool
	readTimeout time.Duration
	spoke       bool
}

// Read allows for a connection that a pool has opened ahead of time. Its first request is timed
// from its first byte. If none comes it ends in silence, since a 408 could pass for the next reply.
func (c *politeConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	switch {
	case c.spoke:
	case n > 0:
		c.spoke = true
		_ = c.SetReadDeadline(time.Now().Add(c.readTimeout)) // or else the next read fails
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = io.EOF
	}
	return n, err
}

func (c *politeConn) Close() error {
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok && half.CloseWrite() == nil && c.lingers.Swap(false) {
		_ = c.SetReadDeadline(time.Now().Add(lingerTime))
		_, _ = io.Copy(io.Discard, c.Conn)
	}
	return c.Conn.Close()
}

// hangUp ends a request's connection once the client has had the chance to read the reply.
func hangUp(c *fasthttp.RequestCtx) {
	c.SetConnectionClose()
	if conn, ok := c.Conn().(*politeConn); ok {
		conn.lingers.Store(true)
	}
}
