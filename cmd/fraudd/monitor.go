package main

import (
	"net/http"

	"github.com/fraudd/fraudd/core/deciding"
)

// monitor keeps a daemon's metrics, across reloads.
type monitor struct{}

func newMonitor() *monitor { return new(monitor) }

func (m *monitor) watcher() deciding.Watcher { return nil }

// follow is called once the service is open.
func (m *monitor) follow(*deciding.Service) {}

// reloaded is called after each reload, with its error.
func (m *monitor) reloaded(error) {}

// handler answers GET /metrics.
func (m *monitor) handler() http.Handler { return http.NotFoundHandler() }
