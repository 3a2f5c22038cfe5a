package httpapi

import (
	"net/http"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/access"
)

func withConsole(s *Server) {
	s.Console = &Console{
		Page: []byte("page"), Files: map[string][]byte{"1/main.js": []byte("script")},
		Overview: func() ([]byte, error) { return []byte("{}"), nil },
	}
}

func TestTheConsolesFilesNeedNoKeyAndItsDataIsNotCached(t *testing.T) {
	g := guarded(t, access.Rules{}, withConsole)
	response, text := g.ask(t, "GET", "/", "")
	if policy := response.Header.Get("Content-Security-Policy"); text != "page" || response.Header.Get("Cache-Control") != "no-cache" || strings.Contains(policy, "unsafe") ||
		!strings.Contains(policy, "frame-ancestors 'none'") || !strings.Contains(policy, "require-trusted-types-for 'script'") {
		t.Errorf("got %s %v", text, response.Header)
	}
	if response, text := g.ask(t, "GET", "/console/files/1/main.js", ""); text != "script" || !strings.HasPrefix(response.Header.Get("Content-Type"), "text/javascript") {
		t.Errorf("got %s %v", text, response.Header)
	}
	for _, name := range []string{"", "..", "2/main.js"} {
		if response, text := g.ask(t, "GET", "/console/files/"+name, ""); response.StatusCode != http.StatusNotFound {
			t.Errorf("%q: got %d %s", name, response.StatusCode, text)
		}
	}
	for _, path := range []string{"/console/overview", "/console/lineup", "/console/session", "/console/payment?id=p", "/v1/reviews"} {
		if response, _ := g.ask(t, "GET", path, "", "Authorization", g.bearer[access.Read]); response.Header.Get("Cache-Control") != "no-store" {
			t.Errorf("%s: its headers are %v", path, response.Header)
		}
	}
}

func TestAnotherSiteMayLinkToTheConsoleAndNoMore(t *testing.T) {
	g := guarded(t, access.Rules{}, withConsole)
	g.Gate.Enforce(access.Rules{})
	for _, test := range []struct {
		path, destination, host string
		want                    int
	}{
		{"/", "document", "localhost", 200},
		{"/", "iframe", "localhost", 403},
		{"/", "document", "page.test", 403},
		{"/console/overview", "document", "localhost", 403},
	} {
		response, _ := g.ask(t, "GET", test.path, "", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", test.destination, "Host", test.host)
		if response.StatusCode != test.want {
			t.Errorf("%+v: got %d", test, response.StatusCode)
		}
	}
}
