package access

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestAuthorize(t *testing.T) {
	key, secret := NewKey("shop", []Role{Decide})
	gate := NewGate(Rules{Keys: []Key{key}})
	for header, want := range map[string]error{
		"Bearer " + secret:                   nil,
		"bearer  " + secret + " ":            nil,
		"":                                   errNoKey,
		"Bearer":                             errNoKey,
		secret:                               errNoKey,
		"Basic " + secret:                    errNoKey,
		"Bearer " + strings.ToLower(secret):  errWrongKey,
		fmt.Sprintf("Bearer %x", key.Digest): errWrongKey,
	} {
		if got, err := gate.Authorize([]byte(header), Decide); !errors.Is(err, want) || want == nil && got.Name != "shop" {
			t.Errorf("%q: got %v and %v, want %v", header, got, err, want)
		}
	}
}

func TestTicketsShareTheLimits(t *testing.T) {
	gate := NewGate(Rules{MaxInFlight: 1})
	first, second := gate.Ticket(), gate.Ticket()
	expect := func(got, want error) {
		t.Helper()
		if !errors.Is(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	expect(first.Reserve(MaxBytes-1), nil)
	expect(second.Reserve(2), errFull)
	expect(second.Reserve(1), nil)
	expect(first.Begin(), nil)
	expect(second.Begin(), errBusy)
	expect(second.Reserve(0), errBusy)
	expect(errors.Join(first.Close(), first.Close(), second.Close()), nil)
	if requests, bytes := gate.requests.Load(), gate.bytes.Load(); requests != 0 || bytes != 0 {
		t.Errorf("%d requests and %d bytes are still held", requests, bytes)
	}
}

func TestOnlyASaneIDIsKept(t *testing.T) {
	for id, sane := range map[string]bool{
		"0b7e-AB_c.1:2=/+": true, strings.Repeat("a", MaxID): true,
		"": false, "a b": false, "a\r\nb": false, "<b>": false, "é": false, strings.Repeat("a", MaxID+1): false,
	} {
		if got := string(AppendID(nil, id)); got == "" || (got == id) != sane {
			t.Errorf("%q became %q", id, got)
		}
	}
}

func TestLinesAreRationed(t *testing.T) {
	var r ration
	now, written := time.Now(), 0
	for range 100 {
		if _, ok := r.take(now); ok {
			written++
		}
	}
	if leftOut, ok := r.take(now.Add(rationPeriod)); written != 10 || leftOut != 90 || !ok {
		t.Errorf("%d were written, and then %d left out: %v", written, leftOut, ok)
	}
}

func TestOnlyAFloodOfRefusalsIsHeldBack(t *testing.T) {
	var p pacer
	now := time.Now()
	for i := range 3000 {
		if got, want := p.pause(now), min(max(time.Duration(i-1000)*refusalGap, 0), longestPause); got != want {
			t.Fatalf("refusal %d waits %v, want %v", i, got, want)
		}
	}
	if got := p.pause(now.Add(time.Second)); got != 0 {
		t.Errorf("after the flood, one waits %v", got)
	}
}
