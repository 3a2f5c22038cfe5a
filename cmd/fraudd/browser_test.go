package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

// browser returns a tab of headless Chromium.
func browser(t *testing.T) context.Context {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on the PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0)) // root cannot have the sandbox
	ctx, stop := chromedp.NewExecAllocator(t.Context(), options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return ctx
}

func TestTheReportInABrowser(t *testing.T) {
	t.Parallel()
	tab, dir := browser(t), t.TempDir()
	const file, class = "<img src=a>.csv", "</svg><img src=b>"
	write(t, dir, file, strings.ReplaceAll(cards(1500, 1), "web", class))
	fraudd(t, dir, "train", file, "--out", "m", "--label", "channel", "--set", "epochs=5")

	var mu sync.Mutex
	var seen []string
	err := chromedp.Listen(tab, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			seen = append(seen, e.Request.URL)
		case *log.EventEntryAdded: // a load that was blocked, or a path that is not one
			seen = append(seen, e.Entry.Text)
		}
	})
	url := "file://" + filepath.Join(dir, "m", "report.html")
	if err == nil {
		err = chromedp.Do(tab, chromedp.EmulateViewport(360, 800), chromedp.Navigate(url))
	}
	if err != nil {
		t.Fatal(err)
	}
	page := must(chromedp.Run(tab, chromedp.Evaluate[struct {
		Text      string   `json:"text"`
		Drawn     []string `json:"drawn"`
		Images    int      `json:"images"`
		Overflows bool     `json:"overflows"`
	}](`({
		text: document.body.innerText,
		drawn: [...document.querySelectorAll('svg[role=img]')].filter(chart => [...chart.querySelectorAll('path:not(.grey)')].some(path => {
			const box = path.getBoundingClientRect()
			return box.width > 100 && box.height > 5 && getComputedStyle(path).stroke != 'none'
		})).map(chart => chart.ariaLabel),
		images: document.images.length,
		overflows: document.documentElement.scrollWidth > innerWidth,
	})`)))

	for _, chart := range []string{"Precision and recall", "ROC", class, "Losses"} {
		if !slices.Contains(page.Drawn, chart) {
			t.Errorf("%q is not among the charts that are drawn: %q", chart, page.Drawn)
		}
	}
	for _, name := range []string{file, class} {
		if !strings.Contains(page.Text, name) {
			t.Errorf("the page does not say %s", name)
		}
	}
	if page.Images > 0 || page.Overflows {
		t.Errorf("the page has %d images, and overflows: %v", page.Images, page.Overflows)
	}
	mu.Lock()
	if !slices.Equal(seen, []string{url}) {
		t.Errorf("the browser fetched or complained of %q", seen)
	}
	mu.Unlock()

	const load = `new Promise(done => Object.assign(new Image, {
		onload: () => done(true), onerror: () => done(false), src: 'data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg"/>',
	}))`
	if must(chromedp.Run(tab, chromedp.Evaluate[bool](load, chromedp.EvalAwaitPromise))) {
		t.Error("the page's policy lets it load an image")
	}
}

func TestTheReportOfAChainFitsAPhone(t *testing.T) {
	t.Parallel()
	tab, dir := browser(t), t.TempDir()
	write(t, dir, "log.csv", string(fraudd(t, dir, "simulate", "--accounts", "100", "--days", "40", "--seed", "5")))
	said := decode[evaluation](fraudd(t, dir, "eval", "log.csv", "--json", "--report", "log.html")).Backtest
	if err := chromedp.Do(tab, chromedp.EmulateViewport(360, 800), chromedp.Navigate("file://"+filepath.Join(dir, "log.html"))); err != nil {
		t.Fatal(err)
	}
	page := must(chromedp.Run(tab, chromedp.Evaluate[struct {
		Verdict   string   `json:"verdict"`
		Reached   []string `json:"reached"`
		Overflows bool     `json:"overflows"`
	}](`({
		verdict: document.querySelector('section').innerText,
		reached: [...document.querySelectorAll('nav a')].map(link => document.querySelector(link.hash + ' h2').innerText),
		overflows: document.documentElement.scrollWidth > innerWidth,
	})`)))

	want := []string{"Verdict", "What it costs", "Scorers side by side", "The funnel", "Calibration", "Inputs that matter", "Backtest", "Model card", "ensemble"}
	if !slices.Equal(page.Reached, want) || page.Overflows {
		t.Errorf("the contents lead to %q, and the page overflows: %v", page.Reached, page.Overflows)
	}
	stops := fmt.Sprintf("the chain stops %d of %d frauds", said.New.FraudsStopped.Payments, said.Frauds.Payments)
	for _, phrase := range []string{stops, "its best single stage", "the starter model", "fraudd simulate"} {
		if !strings.Contains(page.Verdict, phrase) {
			t.Errorf("the verdict does not say %q:\n%s", phrase, page.Verdict)
		}
	}
}
