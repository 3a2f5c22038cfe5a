package httpapi

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"github.com/valyala/fasthttp"

	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/scoring/scoringtest"
)

// These benchmarks are the grounds for using fasthttp and jx over the standard library.

func cardRequest() []byte {
	var features []string
	for i, name := range feature.Card() {
		features = append(features, fmt.Sprintf("%q:%v", name, float32(i)/13))
	}
	return []byte(`{"features":{` + strings.Join(features, ",") + `}}`)
}

func BenchmarkDecoder(b *testing.B) {
	body := cardRequest()
	service, _ := scoringtest.Service()
	schema := scoring.SchemaOf(fraud.Layout{Numbers: feature.Card(), Classes: fraud.TwoClasses()})
	service.Scorers[0] = scoring.NewScorer("sum", &scoringtest.Sum{Schema: schema}, nil)
	for name, decode := range map[string]func() error{
		"jx": func() error {
			r := newScoreRequest()
			defer r.release()
			return r.decode(service, body)
		},
		"encoding-json": func() error { return json.Unmarshal(body, new(struct{ Features map[string]float64 })) },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := decode(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkServer has 64 connections call a handler that does nothing.
func BenchmarkServer(b *testing.B) {
	body := cardRequest()
	request := fmt.Appendf(nil, "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
	for name, serve := range map[string]func(net.Listener) error{
		"fasthttp": (&fasthttp.Server{Handler: func(*fasthttp.RequestCtx) {}}).Serve,
		"net-http": (&http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) })}).Serve,
	} {
		b.Run(name, func(b *testing.B) {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				b.Fatal(err)
			}
			defer listener.Close()
			go serve(listener) //nolint:errcheck // a failure shows in the callers
			b.SetParallelism(max(64/runtime.GOMAXPROCS(0), 1))
			b.RunParallel(func(pb *testing.PB) {
				if err := callRepeatedly(listener.Addr().String(), request, pb.Next); err != nil {
					b.Error(err)
				}
			})
		})
	}
}

func callRepeatedly(address string, request []byte, again func() bool) error {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	var reply fasthttp.Response
	for replies := bufio.NewReader(conn); err == nil && again(); {
		if _, err = conn.Write(request); err == nil {
			err = reply.Read(replies)
		}
	}
	return err
}
