package httpapi

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/fraudd/fraudd/core/access"
)

var (
	errHost     = fmt.Errorf("%w: with no keys, the daemon answers only to loopback names; use 127.0.0.1, or add the name to server { hosts }", access.ErrForbidden)
	errOrigin   = fmt.Errorf("%w: the request comes from another site's web page; call fraudd from a server", access.ErrForbidden)
	errFormType = errors.New(`the body is marked as a form or as text, which any web page could send; add the header "Content-Type: application/json"`)
)

// checkBrowser keeps web pages from using a daemon that their visitor can reach.
func checkBrowser(h *fasthttp.RequestHeader, rules *access.Rules) error {
	host := view(h.Host())
	// A page can have its own name resolve to loopback, but that gives it no key.
	if len(rules.Keys) == 0 && !isLoopback(hostname(host)) && !listed(rules.Hosts, host) {
		return errHost
	}
	switch site, origin := view(h.Peek("Sec-Fetch-Site")), view(h.Peek("Origin")); {
	case site == "same-origin" || site == "none" || site == "" && origin == "":
		return nil
	case site == "":
		if _, from, _ := strings.Cut(origin, "://"); from != "" && (strings.EqualFold(from, host) || listed(rules.Hosts, from)) {
			return nil
		}
	}
	return errOrigin
}

func hostname(host string) string { return (&url.URL{Host: host}).Hostname() }

func listed(hosts []string, host string) bool {
	return slices.Contains(hosts, strings.ToLower(hostname(host)))
}

// isLoopback also takes no name at all, which no browser sends.
func isLoopback(name string) bool {
	if name == "" || strings.EqualFold(name, "localhost") {
		return true
	}
	address, err := netip.ParseAddr(name)
	return err == nil && address.IsLoopback()
}

// checkContentType refuses the types that a page may send to any site without asking it first. One
// of them is what curl sends by default, and passes if nothing points to a browser.
func checkContentType(h *fasthttp.RequestHeader) error {
	kind, _, _ := strings.Cut(view(h.ContentType()), ";")
	switch strings.ToLower(strings.TrimSpace(kind)) {
	case "multipart/form-data", "text/plain":
		return errFormType
	case "application/x-www-form-urlencoded":
		if len(h.Peek("Origin"))+len(h.Peek("Sec-Fetch-Site"))+len(h.Referer()) > 0 || strings.HasPrefix(view(h.UserAgent()), "Mozilla/") {
			return errFormType
		}
	}
	return nil
}
