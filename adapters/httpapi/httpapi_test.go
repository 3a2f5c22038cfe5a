package httpapi

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/hashicorp/go-hclog"

	"github.com/fraudd/fraudd/adapters/pebblestore"
	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/scoring/scoringtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// decidingWith has scorers decide over a store of the test's own.
func decidingWith(t testing.TB, scorers *scoring.Service) (*deciding.Service, *pebblestore.Store) {
	t.Helper()
	store := must(pebblestore.Open("/state", pebblestore.Options{FS: vfs.NewMem()}))
	mask := fraud.NewMask(store.CardKey())
	judge := must(deciding.NewJudge(scorers, nil, feature.Library{Mask: mask}, nil))
	service := must(deciding.Open(t.Context(), judge, store, deciding.Options{Mask: mask, Warn: func(err error) { t.Error(err) }}))
	t.Cleanup(func() {
		if err := errors.Join(service.Close(), store.Close()); err != nil {
			t.Error(err)
		}
	})
	return service, store
}

func start(t *testing.T) (address string, scorer *scoringtest.Sum) {
	t.Helper()
	scorers, scorer := scoringtest.Service()
	service, _ := decidingWith(t, scorers)
	return serve(t, service), scorer
}

func serve(t *testing.T, service *deciding.Service) (address string) {
	t.Helper()
	return listen(t, New(service, hclog.NewNullLogger()))
}

func listen(t *testing.T, server *Server) (address string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	served := make(chan error)
	go func() { served <- server.Serve(listener) }()
	t.Cleanup(func() {
		http.DefaultClient.CloseIdleConnections()
		if err := server.Shutdown(context.WithoutCancel(t.Context())); err != nil {
			t.Error(err)
		}
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	return listener.Addr().String()
}

// call returns the status and the body, as in `200 {"status":"ok"}`.
func call(t *testing.T, method, url, body string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, "http://"+url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", jsonType)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil || !json.Valid(reply) || response.Header.Get("Content-Type") != jsonType {
		t.Errorf("the reply %q is not JSON: %v", reply, err)
	}
	return fmt.Sprint(response.StatusCode, " ", strings.TrimSpace(string(reply)))
}

func TestScore(t *testing.T) {
	address, _ := start(t)
	const (
		quarter = `"score":0.25,"probabilities":{"legitimate":0.75,"fraudulent":0.25},`
		review  = `{` + quarter + `"decision":"review","stage":"sum","reasons":[]}`
		stopped = `{"score":1,"probabilities":{"legitimate":0,"fraudulent":1},"decision":"fraudulent","stage":"sum","reasons":[]}`
	)
	for body, want := range map[string]string{
		`{"features":{"risk":0.25,"amount":0}}`:                                             review,
		"\ufeff {\r\n\t\"features\" : { \"RISK\" : 25e-2 , \"amount\" : false } }\r\n":      review,
		`{"features":{"r\u0069sk":0.25,"amount":0,"label":"x","country":7},"mode":null}`:    review,
		`{"features":{"risk":0.5,"amount":"No","country":"\u00a0XX "}}`:                     stopped,
		`{"features":{"risk":1e999,"amount":0}}`:                                            stopped,
		`{"features":{"risk":0.5,"amount":0,"country":"X\u0058"}}`:                          stopped,
		`{"features":{"risk":0.25,"amount":0},"mode":"strict","scorer":"sum"}`:              `{` + quarter + `"decision":"legitimate","stage":"sum","reasons":[]}`,
		`{"features":{"risk":0.25,"amount":null}}`:                                          `{` + quarter + `"decision":"review","stage":"sum","reasons":[],"missing":["amount"]}`,
		`{"rows":[[0, 0.25], [0, true]],"columns":["amount","risk"]}`:                       `{"results":[` + review + `,` + stopped + `]}`,
		`{"columns":["risk"],"rows":[]}`:                                                    `{"results":[]}`,
		`{"features":{"risk":-0.25,"amount":0,"country":"XX"},"explain":true,"scorer":"" }`: `{` + quarter + `"decision":"review","stage":"sum","reasons":[{"input":"country","value":"XX","effect":18.901388},{"input":"risk","value":-0.25,"effect":-1.0986123}]}`,
	} {
		if got := call(t, "POST", address+"/v1/score", body); got != "200 "+want {
			t.Errorf("%s\n got %s\nwant 200 %s", body, got, want)
		}
	}
}

func TestMistakesNameTheirPlace(t *testing.T) {
	address, _ := start(t)
	for body, want := range map[string]string{
		``:                                        `not a JSON object`,
		`[1]`:                                     `not a JSON object`,
		`{}`:                                      `for one row`,
		`{"features":{"risk":1},"rows":[]}`:       `for one row`,
		`{"features":{}}`:                         `gives no input`,
		`{"features":{"risk":1`:                   `at byte 21: unexpected end`,
		`{"features":{"risk":NaN}}`:               `at byte 21: invalid character 'N'`,
		`{"features":{"risk":1}} x`:               `at byte 25`,
		`{"features":{"risk":1}} {`:               `at byte 25`,
		`{"features":{"risk":1}} "`:               `at byte 25`,
		`{"featurs":{"risk":1}}`:                  `did you mean \"features\"?`,
		`{"features":[1]}`:                        `\"features\" must be a JSON object, not a JSON array`,
		`{"features":{"risk":1},"features":{}}`:   `\"features\" is given twice`,
		`{"features":{"risk":1},"mode":3}`:        `\"mode\" must be a JSON string`,
		`{"features":{"risk":"high"}}`:            `features: \"risk\" must be a number, not text`,
		`{"features":{"risk":[1]}}`:               `must be a single value`,
		"{\"features\":{\"\xff\":1}}":             `unknown input`,
		`{"columns":["risk",1],"rows":[]}`:        `columns: each must be a name`,
		`{"columns":["risk"],"rows":[[1],[1,2]]}`: `rows[1]: 2 values for 1 columns`,
		`{"columns":["risk"],"rows":[[]]}`:        `rows[0]: 0 values for 1 columns`,
		`{"columns":["risk"],"rows":[1]}`:         `rows[0]: a row must be an array`,
		`{"columns":["risk"],"rows":[[0],["x"]]}`: `rows[1]: \"risk\" must be a number`,
		`{"features":` + strings.Repeat("[", 1e6): `exceeded max depth`,
	} {
		if got := call(t, "POST", address+"/v1/score", body); !strings.HasPrefix(got, `400 {"error"`) || !strings.Contains(got, want) {
			t.Errorf("%.50s\n got %s\nwant %s", body, got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	address, _ := start(t)
	rows := func(n int) string { return `{"columns":["risk"],"rows":[` + strings.Repeat("[0],", n-1) + `[0]]}` }
	if got := call(t, "POST", address+"/v1/score", rows(scoring.MaxRows)); !strings.HasPrefix(got, "200") {
		t.Errorf("at the limit: %.100s", got)
	}
	if got := call(t, "POST", address+"/v1/score", rows(scoring.MaxRows+1)); !strings.HasPrefix(got, "413") || !strings.Contains(got, "at most 100000 rows") {
		t.Errorf("past the limit: %.100s", got)
	}

	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprintf(conn, "POST /v1/score HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n", maxBody+1)
	if line, err := bufio.NewReader(conn).ReadString('\n'); !strings.HasPrefix(line, "HTTP/1.1 413") {
		t.Errorf("a body past the limit, before it is sent: %q, %v", line, err)
	}
}

func TestRoutesAndFailure(t *testing.T) {
	address, scorer := start(t)
	expect := func(method, path, want string) {
		t.Helper()
		if got := call(t, method, address+path, `{"features":{"risk":0}}`); !strings.HasPrefix(got, want) {
			t.Errorf("%s %s: got %s, want %s", method, path, got, want)
		}
	}
	expect("GET", "/readyz", `200 {"status":"ok"}`)
	expect("GET", "/v1/score", `405 {"error":"use POST"}`)
	expect("GET", "/v1/scores", "404")
	if err := scorer.Close(); err != nil {
		t.Fatal(err)
	}
	expect("GET", "/healthz", "200")
	expect("GET", "/readyz", "503")
	expect("POST", "/v1/score", `503 {"error":"scorer \"sum\": it has stopped","decision":"review","degraded":["sum"]}`)
}
