package httpapi

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/valyala/fasthttp"

	"github.com/fraudd/fraudd/core/fuzztest"
	"github.com/fraudd/fraudd/core/scoring/scoringtest"
)

// fuzzed returns a server, and a way to run it that fails on a panic or on allocating more than most.
func fuzzed(f *testing.F) (*Server, func(t *testing.T, most int, run func())) {
	scorers, _ := scoringtest.Service()
	service, _ := decidingWith(f, scorers)
	var log bytes.Buffer
	return New(service, hclog.New(&hclog.LoggerOptions{Output: &log, Level: hclog.Error})), func(t *testing.T, most int, run func()) {
		log.Reset()
		fuzztest.Budget(t, most)
		if run(); log.Len() > 0 {
			t.Error(&log)
		}
	}
}

// storeRoom is what the store may allocate at any time, for a table in memory.
const storeRoom = 64 << 20

// FuzzRoutes fills in any route's wildcards, query and body.
func FuzzRoutes(f *testing.F) {
	server, bounded := fuzzed(f)
	for i := range server.routes {
		for _, body := range []string{
			`{"features":{"risk":0.25,"country":"DE"},"explain":true}`,
			`{"columns":["risk","amount"],"rows":[[1,null],[true,2e3]],"mode":"strict"}`,
			`{"id":7,"account":"a","amount":1,"time":"2025-03-01","attributes":{"ip":"x"},"features":{"risk":true}}`,
			`{"labels":[{"id":7,"label":"review","time":null}]}`,
			`{"inputs":[{"name":"risk","shape":[1],"datatype":"FP32","data":[0.5]}]}`,
		} {
			f.Add(uint8(i), "sum", "account=a&limit=2&from=2025-03-01&cursor=", body)
		}
	}
	f.Fuzz(func(t *testing.T, index uint8, wildcard, query, body string) {
		r := server.routes[int(index)%len(server.routes)]
		var c fasthttp.RequestCtx
		c.Request.Header.SetMethod(r.method)
		c.Request.SetRequestURI(strings.ReplaceAll(pathOf(r), "sum", wildcard) + "?" + query)
		c.Request.SetBodyString(body)
		bounded(t, storeRoom+1000*len(body), func() { server.route(&c) })
		status, isJSON := c.Response.StatusCode(), string(c.Response.Header.ContentType()) == jsonType
		parsed := status == http.StatusOK && r.method == http.MethodPost && r.role.Works()
		if isJSON && !json.Valid(c.Response.Body()) || parsed && !json.Valid([]byte(strings.TrimPrefix(body, "\ufeff"))) {
			t.Errorf("%q gave %d %s", body, status, c.Response.Body())
		}
	})
}

// script is a connection on which a client has said all that it will.
type script struct {
	net.Conn
	io.Reader
}

func (s script) Read(p []byte) (int, error)     { return s.Reader.Read(p) }
func (script) Write(p []byte) (int, error)      { return len(p), nil }
func (script) Close() error                     { return nil }
func (script) RemoteAddr() net.Addr             { return new(net.TCPAddr) }
func (script) SetReadDeadline(time.Time) error  { return nil }
func (script) SetWriteDeadline(time.Time) error { return nil }

// FuzzConnection covers headers and the framing of bodies.
func FuzzConnection(f *testing.F) {
	server, bounded := fuzzed(f)
	const head = "POST /v1/score HTTP/1.1\r\nHost: [::1]:1\r\nOrigin: http://[::1]:1\r\nX-Request-Id: a\r\nContent-Type: a/b; c\r\n"
	f.Add(head + "Content-Length: 23\r\n\r\n" + oneRow + "GET /v1/decisions/a%2F HTTP/1.0\r\n\r\n")
	f.Add(head + "Expect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n17\r\n" + oneRow + "\r\n0\r\n\r\n")
	f.Add(head + "Content-Length: 999999999999\r\n\r\n")
	f.Fuzz(func(t *testing.T, sent string) {
		bounded(t, storeRoom+maxBody+1000*len(sent), func() { _ = server.http.ServeConn(&script{Reader: strings.NewReader(sent)}) })
	})
}
