package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"slices"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// A tab is one of headless Chromium.
type tab struct{ context.Context }

// stopwatch runs in each document before its own scripts. whenShown gives the milliseconds from a
// start to the end of the frame in which a page has all its data.
const stopwatch = `
	var whenShown = start => new Promise((done, fail) => new MutationObserver((_, observer) => {
		if (!document.querySelector('main') || document.querySelector('[aria-busy=true]') || document.body.textContent.includes('Working out')) return
		observer.disconnect()
		const problem = document.querySelector('[role=alert]')
		if (problem) fail(new Error(problem.textContent))
		requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)))
	}).observe(document, {subtree: true, attributes: true, childList: true}))
	var loaded = whenShown(0)`

func openTab(ctx context.Context) (_ tab, closeTab func(), err error) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		return tab{}, nil, errors.New("chromium is not on the PATH")
	}
	ctx, closeTab = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))...) // root cannot have the sandbox
	ctx, _ = chromedp.NewContext(ctx) // which ends with the browser
	if err = chromedp.Do(ctx, chromedp.EmulateViewport(1440, 900)); err == nil {
		_, err = chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: stopwatch})
	}
	if err != nil {
		closeTab()
	}
	return tab{ctx}, closeTab, err
}

func (t tab) await(promise string) (float64, error) {
	return chromedp.Run(t, chromedp.Evaluate[float64](promise, chromedp.EvalAwaitPromise))
}

// load returns the milliseconds that a document takes.
func (t tab) load(address string) (float64, error) {
	if err := chromedp.Do(t, chromedp.Navigate(address)); err != nil {
		return 0, err
	}
	return t.await("loaded")
}

// timePages prints a row for each page: loaded as a new document, and reached from within the console.
func (t tab) timePages(console, id string) error {
	first, err := t.load(console)
	if err != nil {
		return err
	}
	fmt.Printf("| A new browser's first visit | %s |\n", seconds(first/1e3))
	pages := [][2]string{
		{"Overview", "#/"}, {"Review queue, with its first payment", "#/queue"}, {"Review queue, with a filter that nothing meets", "#/queue?merchant=none"},
		{"A payment", "#/payment?id=" + url.QueryEscape(id)}, {"Models and rules", "#/models"}, {"Try a payment", "#/try?from=" + url.QueryEscape(id)},
	}
	for i, p := range pages {
		var loads, switches []float64
		for n := range openings {
			loaded, errLoad := t.load(fmt.Sprintf("%s?%d-%d%s", console, i, n, p[1])) // the query makes it another document
			const turn = "location.hash = %q, whenShown(performance.now())"
			_, errLeave := t.await(fmt.Sprintf(turn, pages[(i+3)%len(pages)][1]))
			switched, errSwitch := t.await(fmt.Sprintf(turn, p[1]))
			if err := errors.Join(errLoad, errLeave, errSwitch); err != nil {
				return err
			}
			loads, switches = append(loads, loaded/1e3), append(switches, switched/1e3)
		}
		fmt.Printf("| %s | loads in %s (at most %s); from another page, %s (at most %s) |\n",
			p[0], seconds(middle(loads)), seconds(slices.Max(loads)), seconds(middle(switches)), seconds(slices.Max(switches)))
	}
	return chromedp.Do(t, chromedp.Navigate("about:blank"))
}

// workDuring opens the queue and labels a payment a second.
func (t tab) workDuring(console string, measure func()) error {
	_, errLoad := t.load(console + "#/queue")
	_, errWork := t.await(`localStorage.setItem('fraudd.reviewer', ''), setInterval(() => dispatchEvent(new KeyboardEvent('keydown', {key: 'l'})), 1000)`)
	measure()
	labelled, err := t.await(`document.querySelectorAll('.reviews .done').length`)
	if err == nil && labelled == 0 {
		err = errors.New("the browser labelled no payment; give it a longer --duration")
	}
	return errors.Join(errLoad, errWork, err, chromedp.Do(t, chromedp.Navigate("about:blank")))
}
