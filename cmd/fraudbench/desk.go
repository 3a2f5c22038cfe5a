package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/errgroup"
)

// A reviewDesk makes the console's requests with no browser. It is the console's URL.
type reviewDesk string

func (d reviewDesk) ask(path, body string) ([]byte, error) {
	var request fasthttp.Request
	var reply fasthttp.Response
	if request.SetRequestURI(string(d) + path); body != "" {
		request.Header.SetMethod(fasthttp.MethodPost)
		request.Header.SetContentType("application/json")
		request.SetBodyString(body)
	}
	err := fasthttp.Do(&request, &reply)
	if err == nil && reply.StatusCode() != fasthttp.StatusOK {
		err = fmt.Errorf("%s answered %d: %s", path, reply.StatusCode(), reply.Body())
	}
	return reply.Body(), err
}

func (d reviewDesk) queue(limit int) (ids []string, open int, err error) {
	var page struct {
		Reviews []struct{ ID string }
		Open    int
	}
	body, err := d.ask(fmt.Sprint("v1/reviews?limit=", limit), "")
	if err == nil {
		err = json.Unmarshal(body, &page)
	}
	for _, review := range page.Reviews {
		ids = append(ids, review.ID)
	}
	if err == nil && len(ids) < limit {
		err = errors.New("the review queue ran out; store more decisions")
	}
	return ids, page.Open, err
}

func (d reviewDesk) workDuring(measure func()) error {
	var group errgroup.Group
	done := make(chan struct{})
	group.Go(func() error { return d.work(done) })
	measure()
	close(done)
	return group.Wait()
}

// work reads the queue and the overview once a second, and reads and labels a payment for each reviewer.
func (d reviewDesk) work(done <-chan struct{}) error {
	turns := time.Tick(time.Second / reviewers)
	for {
		ids, _, err := d.queue(30)
		if err != nil {
			return err
		}
		calls := [][2]string{{"console/overview"}, {"console/lineup"}}
		for _, id := range ids[:reviewers] {
			which := "?id=" + url.QueryEscape(id)
			calls = append(calls, [][2]string{
				{"console/payment" + which}, {"console/explanation" + which},
				{"v1/labels", fmt.Sprintf(`{"id": %q, "label": "legitimate"}`, id)}, {"console/payment" + which},
			}...)
			for _, call := range calls {
				if _, err := d.ask(call[0], call[1]); err != nil {
					return err
				}
			}
			select {
			case <-turns:
				calls = nil
			case <-done:
				return nil
			}
		}
	}
}
