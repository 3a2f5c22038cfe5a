package httpapi

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/fraudd/fraudd/core/access"
	"github.com/fraudd/fraudd/core/scoring/scoringtest"
)

const oneRow = `{"features":{"risk":0}}`

var someTime = time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC)

// guardedServer has a key for each role, and one for none under AnyKey.
type guardedServer struct {
	*Server
	address string
	bearer  map[access.Role]string
	// problem is what a reload finds.
	problem atomic.Pointer[error]

	mu       sync.Mutex
	log      bytes.Buffer
	observed []string
}

func guarded(t *testing.T, rules access.Rules, tweaks ...func(*Server)) *guardedServer {
	t.Helper()
	scorers, _ := scoringtest.Service()
	service, _ := decidingWith(t, scorers)
	g := &guardedServer{bearer: map[access.Role]string{}}
	for _, role := range []access.Role{access.AnyKey, access.Decide, access.Label, access.Read, access.Admin} {
		key, secret := access.NewKey(string(role), []access.Role{role})
		rules.Keys, g.bearer[role] = append(rules.Keys, key), "Bearer "+secret
	}
	g.Server = New(service, hclog.New(&hclog.LoggerOptions{Output: &g.log, Mutex: &g.mu, Level: hclog.Debug}))
	g.Gate.Enforce(rules)
	g.problem.Store(new(error))
	g.Reload = func() error { return *g.problem.Load() }
	g.Metrics = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "up 1") })
	g.Observe = func(route string, status int, _ time.Duration) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.observed = append(g.observed, fmt.Sprint(route, " ", status))
	}
	for _, tweak := range tweaks {
		tweak(g.Server)
	}
	g.address = listen(t, g.Server)
	return g
}

// request takes headers as names and values.
func (g *guardedServer) request(t *testing.T, method, path, body string, headers ...string) *http.Request {
	request := must(http.NewRequestWithContext(t.Context(), method, "http://"+g.address+path, strings.NewReader(body)))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	return request
}

func (g *guardedServer) ask(t *testing.T, method, path, body string, headers ...string) (*http.Response, string) {
	response := must(http.DefaultClient.Do(g.request(t, method, path, body, headers...)))
	defer response.Body.Close()
	return response, string(must(io.ReadAll(response.Body)))
}

// occupy takes a place among the requests at work.
func (g *guardedServer) occupy(t *testing.T) *access.Ticket {
	ticket := g.Gate.Ticket()
	if err := ticket.Begin(); err != nil {
		t.Fatal(err)
	}
	return &ticket
}

func (g *guardedServer) dial(t *testing.T) net.Conn {
	conn := must(net.Dial("tcp", g.address))
	t.Cleanup(func() { conn.Close() })
	return conn
}

func replyOn(conn net.Conn) (string, error) {
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return "", err
	}
	body, err := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(body)), err
}

func pathOf(r route) string { return regexp.MustCompile(`\{.*?}`).ReplaceAllString(r.pattern, "sum") }

func TestEveryRouteWithEveryKey(t *testing.T) {
	g := guarded(t, access.Rules{}, withConsole)
	for _, r := range append(g.routes, route{method: "GET", pattern: "/nowhere", role: access.AnyKey}) {
		if r.role == access.Anyone && !regexp.MustCompile(`^/(|console/(door|files/.*)|healthz|readyz|v2/health/\w+|v2/models/.*/ready)$`).MatchString(r.pattern) {
			t.Errorf("%s needs no key, and is neither a probe nor a file of the console", r.pattern)
		}
		check := func(who, header string, refusal int) {
			response, text := g.ask(t, r.method, pathOf(r), "", "Authorization", header)
			got := response.StatusCode
			if got != http.StatusUnauthorized && got != http.StatusForbidden {
				got = 0
			}
			if r.role == access.Anyone {
				refusal = 0
			}
			if got != refusal || (got == http.StatusUnauthorized) != (response.Header.Get("WWW-Authenticate") == "Bearer") {
				t.Errorf("%s %s with %s: got %d %s", r.method, r.pattern, who, response.StatusCode, text)
			}
			if response.Header.Get("X-Content-Type-Options") != "nosniff" || response.Header.Get(idHeader) == "" {
				t.Errorf("%s %s with %s: its headers are %v", r.method, r.pattern, who, response.Header)
			}
		}
		check("no key", "", http.StatusUnauthorized)
		check("a wrong key", g.bearer[access.Admin]+"x", http.StatusUnauthorized)
		for role, header := range g.bearer {
			if role == r.role || role == access.Admin || r.role == access.AnyKey {
				check(string(role), header, 0)
			} else {
				check(string(role), header, http.StatusForbidden)
			}
		}
	}
}

func TestAWebPageCannotUseAnOpenDaemon(t *testing.T) {
	const form = "application/x-www-form-urlencoded"
	g := guarded(t, access.Rules{})
	g.Gate.Enforce(access.Rules{Hosts: []string{"proxy.test"}})
	for want, cases := range map[int][][]string{
		200: {
			{}, {"Content-Type", "application/json; charset=utf-8"}, {"Content-Type", "application/octet-stream"}, {"Content-Type", form},
			{"Host", "LocalHost:1"}, {"Host", "[::1]:8410"}, {"Host", "127.0.0.2"}, {"Host", "Proxy.test:443"},
			{"Origin", "http://" + g.address}, {"Origin", "https://proxy.test"}, {"Sec-Fetch-Site", "same-origin"}, {"Sec-Fetch-Site", "none"},
		},
		403: {
			{"Host", "page.test:8410"}, {"Host", "localhost.page.test"}, {"Host", "127.0.0.1.page.test"}, {"Host", "0.0.0.0:8410"},
			{"Host", "page.test", "Origin", "http://page.test", "Sec-Fetch-Site", "same-origin"},
			{"Origin", "http://page.test"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"},
			{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
		},
		415: {
			{"Content-Type", "Text/Plain ;charset=UTF-8"}, {"Content-Type", "multipart/form-data; boundary=x"},
			{"Content-Type", form, "Origin", "http://" + g.address}, {"Content-Type", form, "Referer", "http://page.test/"},
			{"Content-Type", form, "User-Agent", "Mozilla/5.0"},
		},
	} {
		for _, headers := range cases {
			response, text := g.ask(t, "POST", "/v1/score", oneRow, headers...)
			if response.StatusCode != want || response.Header.Get("Access-Control-Allow-Origin") != "" {
				t.Errorf("%q: got %d %s, want %d", headers, response.StatusCode, text, want)
			}
		}
	}
}

// send writes a whole request, with a body of spaces after a row, before it reads.
func (g *guardedServer) send(t *testing.T, path, bearer string, size int, inChunks bool) string {
	t.Helper()
	conn := g.dial(t)
	defer conn.Close()
	request := g.request(t, "POST", path, "", "Authorization", bearer)
	request.Body = io.NopCloser(io.MultiReader(strings.NewReader(oneRow), io.LimitReader(spaces{}, int64(size-len(oneRow)))))
	if request.ContentLength = int64(size); inChunks {
		request.ContentLength = chunked
	}
	if err := request.Write(conn); err != nil {
		t.Fatalf("%d bytes: %v", size, err)
	}
	return must(replyOn(conn))
}

type spaces struct{}

var someSpaces = bytes.Repeat([]byte(" "), 32<<10)

func (spaces) Read(p []byte) (int, error) { return copy(p, someSpaces), nil }

func TestARefusalReachesAClientThatIsStillSending(t *testing.T) {
	g := guarded(t, access.Rules{})
	key := g.bearer[access.Admin]
	for _, inChunks := range []bool{false, true} {
		for _, c := range []struct {
			path, bearer string
			size         int
			want         string
		}{
			{"/v1/score", key, 100, "200"},
			{"/v1/score", key, 8<<10 + 1, "200"},
			{"/v1/score", key, access.SmallBody, "200"},
			{"/v1/score", key, 3 << 20, "200"},
			{"/v1/score", key, 200e6, `413 {"error":"the request is too large: its body may have 64 MiB"}`},
			{"/v1/score", "", 50e6, "401"},
			{"/v1/labels", key, maxPaymentBody, "400"},
			{"/v1/labels", key, maxPaymentBody + 1, "413"},
			{"/v1/admin/reload", key, 1 << 20, "413"},
			{"/nowhere", key, 50e6, "404"},
		} {
			if got := g.send(t, c.path, c.bearer, c.size, inChunks); !strings.HasPrefix(got, c.want) {
				t.Errorf("%d bytes to %s, in chunks %v: got %s, want %s", c.size, c.path, inChunks, got, c.want)
			}
		}
	}
	if all := g.Gate.Ticket(); all.Reserve(access.MaxBytes) != nil {
		t.Error("some memory was not given back")
	}
}

func TestAnUnreadBodyIsNotTakenForTheNextRequest(t *testing.T) {
	g := guarded(t, access.Rules{})
	conn := g.dial(t)
	for _, size := range []int{1, 20_000} {
		if err := g.request(t, "POST", "/v1/score", strings.Repeat("x", size)).Write(conn); err != nil {
			t.Fatal(err)
		}
		if got := must(replyOn(conn)); !strings.HasPrefix(got, "401") {
			t.Errorf("got %s", got)
		}
	}
	fmt.Fprint(conn, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
	if got := must(replyOn(conn)); !strings.HasPrefix(got, "200") {
		t.Errorf("got %s", got)
	}
}

func TestOverloadShedsOnlyWork(t *testing.T) {
	g := guarded(t, access.Rules{MaxInFlight: 1})
	key, ticket := g.bearer[access.Admin], g.occupy(t)
	for _, r := range g.routes {
		response, text := g.ask(t, r.method, pathOf(r), "", "Authorization", key)
		if shed := response.StatusCode == http.StatusServiceUnavailable && response.Header.Get("Retry-After") == "1"; shed != r.role.Works() {
			t.Errorf("%s %s: got %d %s", r.method, r.pattern, response.StatusCode, text)
		}
	}
	if _, text := g.ask(t, "POST", "/v1/decisions", payment(`"id":1`), "Authorization", key); !strings.Contains(text, `"decision":"review","stored":false}`) {
		t.Errorf("a shed payment got %s", text)
	}
	ticket.Close()

	ticket.Charge(access.MaxBytes)
	for _, inChunks := range []bool{false, true} {
		if small, large := g.send(t, "/v1/score", key, 10_000, inChunks), g.send(t, "/v1/score", key, 20e6, inChunks); small[:3] != "200" || large[:3] != "503" {
			t.Errorf("with memory full, a small body got %s and a large one %s", small, large)
		}
	}
}

func TestConnectionsPastTheLimitServeOnlyProbes(t *testing.T) {
	g := guarded(t, access.Rules{MaxConnections: 1})
	first := g.dial(t)
	score := func(conn net.Conn) string {
		if err := g.request(t, "POST", "/v1/score", oneRow, "Authorization", g.bearer[access.Decide]).Write(conn); err != nil {
			t.Fatal(err)
		}
		return must(replyOn(conn))
	}
	if before, second, after := score(first), score(g.dial(t)), score(first); before[:3] != "200" || !strings.Contains(second, "max_connections") || after != before {
		t.Errorf("got %s%s%s", before, second, after)
	}
	if response, _ := g.ask(t, "GET", "/readyz", ""); response.StatusCode != http.StatusOK || !response.Close {
		t.Errorf("a probe got %v", response)
	}
}

func TestSlowClientsTimeOut(t *testing.T) {
	g := guarded(t, access.Rules{}, func(s *Server) { s.http.ReadTimeout = 300 * time.Millisecond })
	head := "POST /v1/score HTTP/1.1\r\nHost: localhost\r\nAuthorization: " + g.bearer[access.Decide] + "\r\n"
	for _, start := range []string{head, head + "Content-Length: 9\r\n\r\n{", head + "Content-Length: 16000\r\n\r\n" + strings.Repeat(" ", 9000)} {
		conn := g.dial(t)
		fmt.Fprint(conn, start)
		if got := must(replyOn(conn)); !strings.HasPrefix(got, "408") {
			t.Errorf("%.150q: got %s", start, got)
		}
	}
}

func TestAConnectionThatWasOpenedAheadGetsNoReplyUnasked(t *testing.T) {
	const timeout = 300 * time.Millisecond
	g := guarded(t, access.Rules{}, func(s *Server) { s.http.ReadTimeout = timeout })
	unused, late := g.dial(t), g.dial(t)
	time.Sleep(timeout / 2)
	began := time.Now()
	fmt.Fprint(late, "GET")
	// On a loaded machine it may have been closed before that.
	if got, err := replyOn(late); err == nil && time.Since(began) < timeout {
		t.Errorf("a first request had only %v, and got %s", time.Since(began), got)
	}
	if got := must(io.ReadAll(unused)); len(got) > 0 {
		t.Errorf("got %s", got)
	}
}

func TestRequestsAreToldOfWithoutTheirSecrets(t *testing.T) {
	const card = "4111111111111111"
	g := guarded(t, access.Rules{})
	id := func(path, bearer, given string) string {
		response, _ := g.ask(t, "GET", path, "", "Authorization", bearer, idHeader, given)
		return response.Header.Get(idHeader)
	}
	if got := id("/v1/decisions/"+card, g.bearer[access.Label], "order-7"); got != "order-7" {
		t.Errorf("the id came back as %q", got)
	}
	made := id("/"+card, g.bearer[access.Read], "not sane")
	id("/v1/decisions?"+card, g.bearer[access.Read], card)
	conn := g.dial(t)
	fmt.Fprintf(conn, "GET /%s HTTP/1.1\r\nAuthorization %s\r\n\r\n", card, g.bearer[access.Read])
	must(io.ReadAll(conn)) // to the end, by when all is logged

	g.mu.Lock()
	defer g.mu.Unlock()
	log := g.log.String()
	for _, want := range []string{`WARN.*request refused: request_id=order-7 .*status=403 .*key=label error=.*lacks the role`, `DEBUG.*request_id=` + made + ` route=other status=404`} {
		if !regexp.MustCompile(want).MatchString(log) || strings.Contains(log, card) || strings.Contains(log, "fraudd_") {
			t.Errorf("want %s and no secret in\n%s", want, log)
		}
	}
	if got := strings.Join(g.observed, ", "); got != "/v1/decisions/{id...} 403, other 404, /v1/decisions 400, other 400" {
		t.Errorf("observed %s", got)
	}
}

func TestRequestsThatRaceTheShutdownEndCleanly(t *testing.T) {
	g := guarded(t, access.Rules{})
	var started, clients sync.WaitGroup
	for i := range 8 {
		conn := g.dial(t)
		started.Add(1)
		clients.Go(func() {
			begun := sync.OnceFunc(started.Done)
			defer begun()
			for ; ; begun() {
				fmt.Fprint(conn, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
				if got, err := replyOn(conn); errors.Is(err, syscall.ECONNRESET) || err == nil && got[:3] != "200" {
					t.Errorf("got %s, %v", got, err)
					return
				} else if err != nil {
					return
				}
				time.Sleep(time.Duration(i) * 30 * time.Millisecond)
			}
		})
	}
	started.Wait()
	if err := g.Shutdown(t.Context()); err != nil {
		t.Error(err)
	}
	clients.Wait()
}
