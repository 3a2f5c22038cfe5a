package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"
)

// analyst is a tab on a console. Its test fails if the browser complains or asks anything of another place.
type analyst struct {
	t   *testing.T
	tab context.Context
	// base is the console's URL.
	base atomic.Pointer[string]
}

// openConsole allows the complaints that name one of the expected statuses.
func openConsole(t *testing.T, base string, expected ...int) *analyst {
	t.Helper()
	a := &analyst{t: t, tab: browser(t)}
	a.base.Store(&base)
	var mu sync.Mutex
	var complaints []string
	err := chromedp.Listen(a.tab, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if !strings.HasPrefix(e.Request.URL, *a.base.Load()) && !strings.HasPrefix(e.Request.URL, "data:") { // which is a date field's own icon
				complaints = append(complaints, e.Request.URL)
			}
		case *runtime.EventExceptionThrown:
			complaints = append(complaints, e.ExceptionDetails.Exception.Description)
		case *log.EventEntryAdded:
			isExpected := func(status int) bool { return strings.Contains(e.Entry.Text, fmt.Sprint("status of ", status)) }
			if e.Entry.Level == "error" && !slices.ContainsFunc(expected, isExpected) {
				complaints = append(complaints, e.Entry.Text+" "+e.Entry.URL)
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		if complaints != nil {
			t.Errorf("the browser fetched or complained of %q", complaints)
		}
	})
	a.do(chromedp.EmulateViewport(1280, 800))
	return a
}

func (a *analyst) do(steps ...chromedp.Action[chromedp.Void]) {
	a.t.Helper()
	if err := chromedp.Do(a.tab, steps...); err != nil {
		a.t.Fatal(err)
	}
}

// visit loads a page anew.
func (a *analyst) visit(page string) {
	a.t.Helper()
	a.do(chromedp.Navigate("about:blank"), chromedp.Navigate(*a.base.Load()+"#/"+page))
	a.await(`document.querySelector('main').ariaBusy == 'false'`)
}

// press sends each key's text with its going down, as a keyboard does. chromedp's own way would
// type the text even of a key that the page has taken.
func (a *analyst) press(keys string) {
	a.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		events[0].Text = events[1].Text
		must(chromedp.Call(a.tab, input.DispatchKeyEvent, *events[0]))
		must(chromedp.Call(a.tab, input.DispatchKeyEvent, *events[len(events)-1]))
	}
}

func (a *analyst) await(condition string) {
	a.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if holds, err := chromedp.Run(a.tab, chromedp.Evaluate[bool]("Boolean("+condition+")")); holds {
			return
		} else if time.Now().After(deadline) {
			a.t.Fatalf("%s never held (%v); the page says:\n%s", condition, err, a.text())
		}
	}
}

func (a *analyst) text() string {
	return must(chromedp.Run(a.tab, chromedp.Evaluate[string](`document.body.innerText`)))
}

func quoted(text string) string { return string(must(json.Marshal(text))) }

func (a *analyst) reads(texts ...string) {
	a.t.Helper()
	for _, text := range texts {
		a.await(`document.body.innerText.includes(` + quoted(text) + `)`)
	}
}

// sees waits for a payment to be on the desk.
func (a *analyst) sees(id string) {
	a.t.Helper()
	a.await(`document.querySelector('.desk[aria-busy=false]')?.dataset.id == ` + quoted(id))
}

const reviewLarge = `
rule "large" {
  when     = "amount > 100"
  decision = "review"
}
`

// withReviews stores the small payments of three accounts, and then one large one of each. It
// returns the ids of those, in the order of the queue.
func withReviews(t *testing.T, d *daemon) (ids []string) {
	t.Helper()
	for account := range 3 {
		for day, amount := range []int{10, 10, 10, 140} {
			d.text(t, "/v1/decisions", fmt.Sprintf(`{"id": "p%d-%d", "account": "a%[1]d", "amount": %[3]d, "time": "2025-03-0%[4]dT12:00:00Z", "merchant": "shop%[1]d"}`,
				account, day, amount, day+1))
		}
	}
	for _, review := range decode[struct{ Reviews []struct{ ID string } }](d.text(t, "/v1/reviews", "")).Reviews {
		ids = append(ids, review.ID)
	}
	if len(ids) != 3 {
		t.Fatalf("the queue holds %q", ids)
	}
	return ids
}

// exportedLabels gives the label, the giver and the key of each payment that has a label.
func exportedLabels(t *testing.T, dir string) map[string]string {
	t.Helper()
	table, labels := records(fraudd(t, dir, "export", "--state-dir", "state")), make(map[string]string)
	for _, row := range table[1:] {
		of := func(column string) string { return row[slices.Index(table[0], column)] }
		if of("label") != "" {
			labels[of("id")] = strings.TrimSpace(of("label") + " " + of("label_by") + " " + of("label_key"))
		}
	}
	return labels
}

func TestTheQueueIsWorkedFromTheKeyboardBehindAProxy(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, "fraudd.hcl", reviewLarge)
	d := serve(t, dir, "-c", "fraudd.hcl", "--state-dir", "state")
	var failing atomic.Bool
	var labelling atomic.Int64
	var slow sync.RWMutex
	onward := httputil.NewSingleHostReverseProxy(must(url.Parse("http://" + d.HTTP)))
	proxy := httptest.NewServer(http.StripPrefix("/risk", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/labels" {
			if labelling.Add(1); failing.Load() {
				http.Error(w, `{"error": "the disk is full"}`, http.StatusServiceUnavailable)
				return
			}
		}
		slow.RLock()
		defer slow.RUnlock()
		onward.ServeHTTP(w, r)
	})))
	t.Cleanup(proxy.Close)
	a := openConsole(t, proxy.URL+"/risk/", http.StatusServiceUnavailable)

	a.visit("queue")
	a.reads("Nothing to review", "fraudd simulate --to "+proxy.URL+"/risk")
	ids := withReviews(t, d)
	a.await(`document.querySelector('.reviews li')`) // unasked, but maybe before the last has come
	a.visit("queue")
	a.sees(ids[0])
	a.reads("3 open", "The amount is 14 times this account's usual", "The rule large settled it", "amount > 100", "kestrel", "3 Mar 12:00")

	a.do(chromedp.KeyEvent("f", chromedp.KeyModifiers(chromedp.ModifierAlt)))
	a.await(`dispatchEvent(new KeyboardEvent('keydown', {key: 'f', repeat: true}))`)
	a.press("/fl\x1b?")
	a.reads("Label as fraudulent, and go on")
	a.press("f\r")
	a.await(`!document.querySelector('dialog')`)
	slow.Lock()
	a.press("jf") // before the next is shown
	slow.Unlock()
	a.sees(ids[1])
	a.press("k")
	a.sees(ids[0])

	a.press("f")
	a.reads("Who is reviewing?")
	a.press("night shift\r")
	a.sees(ids[1])
	a.press("f")
	a.sees(ids[2])
	a.press("u")
	a.reads("Undone", "2 open")
	a.sees(ids[1])

	failing.Store(true)
	a.press("l")
	a.reads("was not saved: the disk is full")
	a.sees(ids[1])
	failing.Store(false)
	a.press("l")
	a.sees(ids[2])

	want := map[string]string{ids[0]: "fraudulent night shift", ids[1]: "legitimate night shift"}
	if diff := cmp.Diff(want, exportedLabels(t, dir)); diff != "" || labelling.Load() != 5 {
		t.Errorf("after %d requests: %s", labelling.Load(), diff)
	}

	a.visit("queue")
	a.sees(ids[2])
	a.press("/nobody\r")
	a.reads("No review matches")
	a.press("o" + ids[0] + "\r")
	a.sees(ids[0])
	a.reads("by night shift")
}

func TestUndoingSparesAnotherReviewersLabel(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	d, ids := serveReviews(t, dir)
	other := func(id string) {
		d.text(t, "/v1/labels", fmt.Sprintf(`{"id": %q, "label": "fraudulent", "by": "late shift"}`, id))
	}
	a := openConsole(t, "http://"+d.HTTP+"/")
	a.visit("queue")
	a.await(`localStorage['fraudd.reviewer'] = 'day shift'`)

	a.sees(ids[0])
	other(ids[0])
	a.press("l")
	a.reads("Meanwhile late shift had labelled it fraudulent")
	a.sees(ids[1])
	a.press("u")
	a.reads("Undone. The payment is labelled fraudulent")

	a.press("j")
	a.sees(ids[1])
	a.press("l")
	a.sees(ids[2])
	other(ids[1])
	a.press("u")
	a.reads("Nothing is undone")
	if diff := cmp.Diff(map[string]string{ids[0]: "fraudulent day shift", ids[1]: "fraudulent late shift"}, exportedLabels(t, dir)); diff != "" {
		t.Error(diff)
	}
}

func TestOddTextsNeitherShowACardNorHideAPayment(t *testing.T) {
	t.Parallel()
	const card, id = "4111 1111 1111 1111", "5555555555554444" // which only looks like one
	dir := t.TempDir()
	write(t, dir, "fraudd.hcl", reviewLarge)
	d := serve(t, dir, "-c", "fraudd.hcl")
	d.text(t, "/v1/decisions", fmt.Sprintf(`{"id": %q, "account": %q, "amount": 900, "currency": "\u202eRUE", "merchant": %q, "device": %[2]q,
		"attributes": {"note": "visa 4111111111111111 12/30", "order": "4111111111111112"}}`, id, card, strings.Repeat("M", 1000)))
	a := openConsole(t, "http://"+d.HTTP+"/")
	a.visit("queue")
	a.press("/" + card + "\r")
	a.reads("1 open in all", "account: …1111", "visa …1111 12/30", "4111111111111112", id, "900.00 \ufffdRUE")
	a.sees(id)
	a.await(`!/4111.?1111.?1111.?1111|\u202e/.test(document.body.textContent + location.href)`)
	a.await(`document.querySelector('.head').offsetHeight < innerHeight / 2`)
}

func TestTheConsoleGivesNoChanceOfFraudWhereThereIsNone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, "cards.csv", cards(1500, 1))
	fraudd(t, dir, "train", "cards.csv", "--out", "m", "--plugin", "kestrel", "--set", "epochs=5")
	d := serve(t, dir, "-c", "m/fraudd.hcl")
	a := openConsole(t, "http://"+d.HTTP+"/")
	a.visit("try")
	a.await(`document.querySelector('details').open = true`)
	a.reads("Risk is 0, as given with the payment")

	freeze(t, d.children(t)[0])
	d.text(t, "/v1/decisions", `{"id": "p", "account": "a", "amount": 1234.5, "features": {"RISK": 1}}`)
	a.visit("queue")
	a.reads("Chance of fraud\nno score", "Expected loss\n1,234.50", "Label\nnone yet", "It was decided without kestrel")
	a.await(`document.querySelector('.desk details').open = true`)
	a.reads("Amount is 1,234.5", "Risk is 1, as given with the payment")

	write(t, dir, "unlabelled.csv", regexp.MustCompile(`(?m),\w+$`).ReplaceAllString(cards(1500, 1), ""))
	fraudd(t, dir, "train", "unlabelled.csv", "--out", "u", "--plugin", "isoforest")
	a.do(chromedp.Navigate("about:blank"))
	a.base.Store(new("http://" + serve(t, dir, "-c", "u/fraudd.hcl").HTTP + "/"))
	a.visit("try")
	a.reads("Anomaly score")
}

func TestTheConsoleTakesTheKeysOfTheAPI(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	d, ids := serveReviews(t, dir)
	checkout, viewer, desk := issueKey(t, "checkout", "decide"), issueKey(t, "viewer", "read"), issueKey(t, "desk", "read,label")
	write(t, dir, "fraudd.hcl", reviewLarge+checkout.block+viewer.block+desk.block)
	if status, reply, err := d.call("/v1/admin/reload", "{}"); status != http.StatusOK {
		t.Fatalf("got %s, %v", reply, err)
	}
	a := openConsole(t, "http://"+d.HTTP+"/", http.StatusUnauthorized)
	signIn := func(key string) {
		t.Helper()
		a.await(`document.activeElement.type == 'password'`)
		a.press(strings.TrimPrefix(key, "Bearer ") + "\r")
	}

	a.visit("queue")
	signIn("wrong")
	a.reads("does not know that key")
	signIn(checkout.header)
	a.reads("lacks the role “read”")
	signIn(viewer.header)
	a.sees(ids[0])
	a.reads("Key viewer, read only", "This key may not label")
	a.press("fj")
	a.sees(ids[1])

	a.visit("queue") // the tab keeps the key
	a.await(`[...document.querySelectorAll('button')].find(b => b.textContent == 'Sign out').click() ?? true`)
	signIn(desk.header)
	a.sees(ids[0])
	a.press("l")
	a.reads("Key desk, may label", "Who is reviewing?")
	a.press("day shift\r")
	a.sees(ids[1])
	a.await(`!JSON.stringify(localStorage).includes('fraudd_')`)

	write(t, dir, "fraudd.hcl", reviewLarge+viewer.block)
	if err := d.Process.Signal(syscall.SIGHUP); err != nil {
		t.Fatal(err)
	}
	a.reads("no longer takes the key of this tab")
	a.await(`sessionStorage.length == 0`)
	if diff := cmp.Diff(map[string]string{ids[0]: "legitimate day shift desk"}, exportedLabels(t, dir)); diff != "" {
		t.Error(diff)
	}
}

func TestMarkupStaysTextOnEveryPageOfANarrowConsole(t *testing.T) {
	t.Parallel()
	markup := func(name string) string { return "</td><img src=" + name + ">" + strings.Repeat("w", 50) }
	dir, id := t.TempDir(), "../?&#"+markup("id")
	write(t, dir, "cards.csv", strings.Replace(cards(1500, 1), "risk", markup("input"), 1))
	fraudd(t, dir, "train", "cards.csv", "--out", "m", "--plugin", "kestrel", "--set", "epochs=5")
	config := string(must(os.ReadFile(filepath.Join(dir, "m", "fraudd.hcl"))))
	write(t, dir, "m/fraudd.hcl", config+fmt.Sprintf(`
		feature "marked" { value = "merchant == '%s'" }
		rule "odd" {
		  when     = "marked || device == '%s'"
		  decision = "review"
		}
		shadow "strict" { mode = "strict" }`, markup("merchant"), markup("rule")))
	d := serve(t, dir, "-c", "m/fraudd.hcl")
	for _, id := range []string{id, ".."} {
		d.text(t, "/v1/decisions", fmt.Sprintf(`{"id": %q, "account": %q, "amount": 900, "currency": "<i>", "merchant": %q, "attributes": {%q: %q}, "features": {%q: 3}}`,
			id, markup("account"), markup("merchant"), markup("name"), markup("attribute"), markup("input")))
	}
	d.text(t, "/v1/labels", fmt.Sprintf(`{"id": %q, "label": "review", "by": %q}`, id, markup("by")))
	d.awaitSum(t, "shadow_decisions_total", 2)

	a := openConsole(t, "http://"+d.HTTP+"/", http.StatusNotFound)
	a.do(chromedp.EmulateViewport(360, 740))
	whole := []string{id, markup("account"), markup("merchant"), markup("name"), markup("attribute"), markup("input")[1:], markup("rule"), markup("by")}
	for page, texts := range map[string][]string{
		"":                                {"strict agrees on 100% of 2 payments"},
		"queue":                           {markup("merchant"), "900.00 <i>"},
		"queue?id=" + url.QueryEscape(id): whole,
		"queue?merchant=" + url.QueryEscape(markup("other")): {markup("other"), "No review matches"},
		"payment?id=" + url.QueryEscape(id):                  whole,
		"payment?id=..":                                      {markup("merchant")},
		"payment?id=" + url.QueryEscape(markup("unknown")):   {markup("unknown"), "No such payment"},
		"models":                          {markup("rule"), "sha256:"},
		"try?from=" + url.QueryEscape(id): {id, markup("rule"), markup("input")[1:], "The rule odd settled it"},
	} {
		a.visit(page)
		a.await(`[...document.querySelectorAll('details')].every(d => d.open = true)`)
		a.reads(texts...)
		if must(chromedp.Run(a.tab, chromedp.Evaluate[bool](`!!document.querySelector('main img') || document.documentElement.scrollWidth > innerWidth`))) {
			t.Errorf("%q has an image, or overflows", page)
		}
	}
}

func TestTheConsoleWordsEachFeatureAndTellsOfReplacedModels(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, "log.csv", string(fraudd(t, dir, "simulate", "--accounts", "150", "--days", "60")))
	fraudd(t, dir, "train", "log.csv", "--out", "m", "--plugin", "trees", "--set", "trees=5")
	config := string(must(os.ReadFile(filepath.Join(dir, "m", "fraudd.hcl"))))
	write(t, dir, "m/fraudd.hcl", config+`
		feature "shops" {
		  aggregate = "distinct"
		  of        = "merchant"
		  by        = "account"
		  window    = "7d"
		}`)
	d := serve(t, dir, "-c", "m/fraudd.hcl", "--state-dir", "state")
	for i, amount := range []int{10, 10, 140} {
		d.text(t, "/v1/decisions", fmt.Sprintf(`{"id": "p%d", "account": "a", "amount": %d, "time": "2025-03-01T1%[1]d:00:00Z", "merchant": "m%[1]d",
			"category": "fuel", "country": "DE", "home_country": "DE", "lat": 50, "lon": 8, "card_present": true, "device": "phone"}`, i, amount))
		if i == 0 {
			d.text(t, "/v1/labels", `{"id": "p0", "label": "legitimate", "time": "2025-03-01T11:30:00Z"}`)
		}
	}
	a := openConsole(t, "http://"+d.HTTP+"/")
	a.visit("payment?id=p2")
	a.await(`document.querySelector('details').open = true`)
	a.reads("The amount is 14 times this account's usual", "It came 60 minutes after the account's previous payment",
		"The account made 2 other payments in the 24 hours before", "At least 66% of the account's payments in the 90 days before were made with this device",
		"At least 66% of the account's payments in the 90 days before were made between 10:00 and 13:00", "The account was first seen 2 hours before",
		"None of the settled payments with this account in the 97 days before were frauds", "The fraud rate of this category is put at 0.48%",
		"Payments with this account in the 7 days before had 2 different values of merchant")
	if text := a.text(); strings.Contains(text, "worked out as") || strings.Contains(text, "NaN") || strings.Contains(text, "undefined") {
		t.Errorf("a built-in feature has no phrase:\n%s", text)
	} else if strings.Contains(text, "The models in force") {
		t.Errorf("it doubts the models that decided:\n%s", text)
	}

	d.text(t, "/v1/decisions", `{"id": "back", "account": "a", "amount": -1234.5, "currency": "CHF", "time": "2025-03-01T23:00:00Z", "country": "CH"}`)
	a.visit("payment?id=back")
	a.await(`document.querySelector('details').open = true`)
	a.reads("Refund of 1,234.50 CHF", "The refund is 23 times this account's usual", "the account spent nothing in CHF",
		"The account made no payment between 22:00 and 01:00", "Under half of the account's recent payments were made in this country")

	a.do(chromedp.Navigate("about:blank"))
	d.stop(t, syscall.SIGTERM)
	a.base.Store(new("http://" + serve(t, dir, "--state-dir", "state").HTTP + "/"))
	a.visit("payment?id=p2")
	a.reads("The models in force are not those that scored it")
}

func TestTryingAndExplainingAreNotCountedAsTraffic(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	d, ids := serveReviews(t, dir)
	state := func() (counts samples, lineup, export string) {
		counts = d.samples(t)
		maps.DeleteFunc(counts, func(series string, _ float64) bool {
			return !strings.HasPrefix(series, "fraudd_") || strings.Contains(series, `route="/console/`) || strings.Contains(series, `route="/metrics"`)
		})
		return counts, string(d.text(t, "/console/lineup", "")), string(fraudd(t, dir, "export", "--state-dir", "state"))
	}
	counts, lineup, export := state()

	const payment = `{"id": "new", "account": "a0", "amount": 5000, "time": "2025-03-04T12:30:00Z", "explain": true}`
	tried := d.text(t, "/console/try", payment)
	explained := decode[struct {
		Faithful bool
		Reasons  []reason
	}](d.text(t, "/console/explanation?id="+ids[0], ""))
	if !explained.Faithful || !slices.Contains(explained.Reasons, reason{Input: "amount_vs_avg"}) || !slices.Contains(explained.Reasons, reason{Branch: "kestrel"}) {
		t.Errorf("got %+v", explained)
	}
	countsAfter, lineupAfter, exportAfter := state()
	if diff := cmp.Diff(counts, countsAfter) + cmp.Diff(lineup, lineupAfter) + cmp.Diff(export, exportAfter); diff != "" {
		t.Error(diff)
	}

	d.text(t, "/v1/decisions", payment)
	if stored := d.text(t, "/v1/decisions/new", ""); string(stored) != string(tried) {
		t.Errorf("it was tried as\n%s\nand decided as\n%s", tried, stored)
	}
	if rows := d.samples(t).sum(`stage_rows_total.*"kestrel"`); rows != 13 {
		t.Errorf("the pre-filter counts %v rows of 13 payments, one of them with reasons", rows)
	}
}

// serveReviews starts a daemon in dir, under reviewLarge and with some open reviews.
func serveReviews(t *testing.T, dir string) (d *daemon, ids []string) {
	t.Helper()
	write(t, dir, "fraudd.hcl", reviewLarge)
	d = serve(t, dir, "-c", "fraudd.hcl", "--state-dir", "state")
	return d, withReviews(t, d)
}
