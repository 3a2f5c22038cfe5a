package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"time"

	"github.com/valyala/fasthttp"
)

func (l *lab) http(ctx context.Context, s *subject) error {
	requests := make([][]byte, distinctRequests)
	for i := range requests {
		body, err := json.Marshal(map[string]map[string]float32{"features": s.features(i)})
		if err != nil {
			return err
		}
		requests[i] = post("/v1/score", body)
	}
	dial := func(address string) (client, error) {
		c, err := dialHTTP(address, requests)
		if err != nil {
			return nil, err
		}
		return c, c.SetDeadline(time.Now().Add(l.duration + time.Minute))
	}
	return l.compareServers(ctx, l.serve("--http"), "FastAPI with ONNX Runtime", l.servePeer("http_server.py"), workload{"`POST /v1/score`", dial})
}

func post(path string, body []byte) []byte {
	return fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", path, len(body), body)
}

// httpClient sends ready-made bytes, so as to leave the cores to the server.
type httpClient struct {
	net.Conn
	requests [][]byte
	replies  *bufio.Reader
	reply    fasthttp.Response
}

func dialHTTP(address string, requests [][]byte) (*httpClient, error) {
	conn, err := net.Dial("tcp", address)
	return &httpClient{Conn: conn, requests: requests, replies: bufio.NewReader(conn)}, err
}

func (c *httpClient) call(_ context.Context, request int) error {
	if _, err := c.Write(c.requests[request%len(c.requests)]); err != nil {
		return err
	}
	if err := c.reply.Read(c.replies); err != nil {
		return err
	}
	if c.reply.StatusCode() != fasthttp.StatusOK || !bytes.Contains(c.reply.Body(), []byte(`"score"`)) || bytes.Contains(c.reply.Body(), []byte(`"degraded"`)) {
		return fmt.Errorf("the server answered %d: %s", c.reply.StatusCode(), c.reply.Body())
	}
	return nil
}
