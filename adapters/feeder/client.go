package feeder

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	exampleURL = "http://127.0.0.1:8410"
	// connections is the most requests that are out at once.
	connections  = 64
	longestReply = 64 << 20
	// pause is the wait before a request is sent again, if the daemon has named none.
	pause = 200 * time.Millisecond
)

var (
	// ErrKey says that the daemon wants a key, another one, or one with more roles.
	ErrKey = errors.New("the daemon refuses")

	errStranger = errors.New("it does not answer as fraudd does")
)

// client calls a daemon's HTTP API.
type client struct {
	http      *http.Client
	base, key string
	patience  time.Duration
	// met says that the daemon has answered before, so that a broken connection is worth another try.
	met bool
}

func newClient(address, key string, patience time.Duration) (*client, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || strings.ContainsAny(address, "?#") {
		return nil, errors.New("the daemon's URL must have the form " + exampleURL)
	}
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, fmt.Errorf("%w a key with spaces or other odd characters", ErrKey)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = connections
	return &client{base: strings.TrimRight(address, "/"), key: key, patience: patience, http: &http.Client{
		Transport: transport, Timeout: time.Minute,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// call posts body, or gets path if there is none. While the daemon is away or busy it tries again,
// which is safe since a payment or a label counts once.
func call[Reply any](ctx context.Context, c *client, path string, body []byte) (reply Reply, err error) {
	var failingSince time.Time
	for {
		text, wait, err := c.try(ctx, path, body)
		if err == nil {
			if json.Unmarshal(text, &reply) != nil {
				err = errStranger
			}
			return reply, err
		}
		failingSince = cmp.Or(failingSince, time.Now())
		if wait == 0 || time.Since(failingSince)+wait > c.patience {
			return reply, err
		}
		select {
		case <-ctx.Done():
			return reply, ctx.Err()
		case <-time.After(wait):
		}
	}
}

// try sends one request. wait is 0 unless it failed, and may succeed after that long.
func (c *client) try(ctx context.Context, path string, body []byte) (reply []byte, wait time.Duration, err error) {
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(body))
	if err != nil {
		return nil, 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	response, err := c.http.Do(request)
	if err == nil {
		defer response.Body.Close()
		reply, err = io.ReadAll(io.LimitReader(response.Body, longestReply))
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		return nil, pause, errors.New("no daemon is listening there; start one with fraudd serve")
	case err != nil && c.met:
		return nil, pause, err
	case err != nil:
		return nil, 0, fmt.Errorf("%w (%.100s)", errStranger, err.Error())
	case response.StatusCode == http.StatusOK:
		return reply, 0, nil
	}
	wait, err = refusal(response, reply)
	return nil, wait, err
}

func refusal(response *http.Response, body []byte) (wait time.Duration, err error) {
	var reply struct{ Error string }
	switch {
	case json.Unmarshal(body, &reply) != nil || reply.Error == "" || response.StatusCode == http.StatusNotFound:
		err = fmt.Errorf("%w (%s)", errStranger, response.Status)
	case response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden:
		err = fmt.Errorf("%w: %s", ErrKey, reply.Error)
	default:
		err = fmt.Errorf("%s: %s", response.Status, reply.Error)
	}
	if response.StatusCode == http.StatusServiceUnavailable || response.StatusCode == http.StatusTooManyRequests {
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
		wait = max(time.Duration(seconds)*time.Second, pause)
	}
	return wait, err
}
