package grpcapi

import (
	"net"
	"sync"
	"sync/atomic"

	"github.com/fraudd/fraudd/core/access"
)

// limitedListener closes a connection past the limit at once, which a client takes for UNAVAILABLE.
type limitedListener struct {
	net.Listener
	server *Server
	open   atomic.Int64
}

func (l *limitedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if l.open.Load() < int64(l.server.Gate.Rules().MaxConnections) {
			l.open.Add(1)
			return &countedConn{conn, sync.OnceFunc(func() { l.open.Add(-1) })}, nil
		}
		conn.Close()
		l.server.log.Record(access.Shed, func() access.Entry {
			return access.Entry{Route: "other", Peer: conn.RemoteAddr().String(), Cause: "the daemon has max_connections open"}
		})
	}
}

type countedConn struct {
	net.Conn
	closed func()
}

func (c *countedConn) Close() error {
	c.closed()
	return c.Conn.Close()
}
