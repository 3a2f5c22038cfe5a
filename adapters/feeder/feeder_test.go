package feeder

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fraudd/fraudd/core/simulate"
)

func options(url string, patience time.Duration) Options {
	return Options{Options: simulate.Options{Seed: 1, Accounts: 100, Days: 3}, URL: url, Patience: patience}
}

// fickle is an empty daemon that sheds one payment, and hangs up on another.
type fickle struct {
	t        *testing.T
	mu       sync.Mutex
	requests int
	shed     string
	shedAt   time.Time
	decided  map[string]bool
	latest   map[string]time.Time
}

func (d *fickle) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var p payment
	if r.Method == http.MethodGet || json.NewDecoder(r.Body).Decode(&p) != nil {
		fmt.Fprint(w, `{"decisions": []}`)
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	switch d.requests++; {
	case d.requests == 10:
		d.shed, d.shedAt = p.ID, time.Now()
		w.Header().Set("Retry-After", "1")
		http.Error(w, `{"error": "overloaded"}`, http.StatusServiceUnavailable)
		return
	case d.requests == 20:
		panic(http.ErrAbortHandler)
	case p.ID == d.shed && time.Since(d.shedAt) < time.Second:
		d.t.Errorf("a shed payment came again after %v", time.Since(d.shedAt))
	case p.Time.Before(d.latest[p.Account]):
		d.t.Errorf("%s came after a later payment of its account", p.ID)
	}
	d.decided[p.ID], d.latest[p.Account] = true, p.Time
	fmt.Fprint(w, `{"decision": "legitimate"}`)
}

func TestEveryPaymentReachesALateAndFickleDaemonInOrder(t *testing.T) {
	t.Parallel()
	daemon := &fickle{t: t, decided: map[string]bool{}, latest: map[string]time.Time{}}
	server := httptest.NewUnstartedServer(daemon)
	address := server.Listener.Addr().String()
	server.Listener.Close()
	var starting sync.WaitGroup
	starting.Go(func() {
		time.Sleep(2 * pause)
		if listener, err := net.Listen("tcp", address); err == nil {
			server.Listener = listener
			server.Start()
		}
	})
	defer server.Close()
	defer starting.Wait()

	f, err := Open(t.Context(), options("http://"+address+"/", time.Minute))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if err := f.SendPast(t.Context()); err != nil {
		t.Fatal(err)
	}
	if sent := f.Tally().Payments; sent < 200 || sent != len(daemon.decided) || !daemon.decided[daemon.shed] {
		t.Errorf("%d payments were sent and %d decided, the shed one: %t", sent, len(daemon.decided), daemon.decided[daemon.shed])
	}
}

func TestWhatIsNoDaemonIsNamedSo(t *testing.T) {
	t.Parallel()
	answering := func(status int, body string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			http.Error(w, body, status)
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	gone := httptest.NewServer(nil)
	urls := map[string]string{
		answering(200, "<html>"):                     "does not answer as fraudd does; give the daemon's HTTP address",
		answering(200, "{}"):                         "does not answer as fraudd does; give",
		answering(302, ""):                           "does not answer as fraudd does (302 Found)",
		answering(503, `{"error": "disk full"}`):     "503 Service Unavailable: disk full",
		gone.URL:                                     "no daemon is listening there",
		strings.TrimPrefix(gone.URL, "http://"):      "must have the form http://",
		strings.Replace(gone.URL, "//", "//u:p@", 1): "must have the form http://",
	}
	gone.Close()
	for url, want := range urls {
		if _, err := Open(t.Context(), options(url, 2*pause)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}
