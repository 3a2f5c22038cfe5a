package access

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

// MaxID is the length of the longest request id.
const MaxID = 128

// AppendID appends the id that a caller gave, if that is safe in a header and a log, and else a new one.
func AppendID(to []byte, given string) []byte {
	unsafe := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("-_.:=/+", r)
	}
	if given == "" || len(given) > MaxID || strings.ContainsFunc(given, unsafe) {
		return strconv.AppendUint(to, rand.Uint64(), 36)
	}
	return append(to, given...)
}

// Outcome is how a request ended, as far as an operator cares.
type Outcome int

// A request that is Answered may have been a caller's mistake. One that Failed was the daemon's fault.
const (
	Answered Outcome = iota
	Refused
	Shed
	Failed
)

// Logger is the part of a structured logger that a [Log] needs.
type Logger interface {
	IsDebug() bool
	Debug(message string, pairs ...any)
	Warn(message string, pairs ...any)
	Error(message string, pairs ...any)
}

// Each outcome may have rationLines in each rationPeriod.
const (
	rationLines  = 10
	rationPeriod = 10 * time.Second
)

// Log tells of requests, and rations its lines so that an outage cannot flood it.
type Log struct {
	Logger
	rations [Failed + 1]ration
}

// Entry is what a log may know of a request, which leaves out its path, headers and body.
type Entry struct {
	ID, Route, Peer string
	// Key is nil for an unknown caller.
	Key    *Key
	Status int
	// Cause is left out if the request was answered, since a mistake may quote the body.
	Cause string
}

// Record calls describe only if there is a line to write.
func (l *Log) Record(outcome Outcome, describe func() Entry) {
	if outcome != Answered {
		if leftOut, ok := l.rations[outcome].take(time.Now()); ok {
			e := describe()
			pairs := append(e.pairs(), "error", fraud.HideCards(e.Cause))
			if leftOut > 0 {
				pairs = append(pairs, "left_out", leftOut)
			}
			switch outcome {
			case Refused:
				l.Warn("request refused", pairs...)
			case Shed:
				l.Warn("request shed", pairs...)
			default:
				l.Error("request failed", pairs...)
			}
			return
		}
	}
	if l.IsDebug() {
		l.Debug("request", describe().pairs()...)
	}
}

func (e Entry) pairs() []any {
	pairs := []any{"request_id", fraud.HideCards(e.ID), "route", e.Route, "status", e.Status, "peer", e.Peer}
	if e.Key != nil {
		pairs = append(pairs, "key", e.Key.Name)
	}
	return pairs
}

type ration struct {
	mu            sync.Mutex
	since         time.Time
	used, leftOut int
}

// take reports whether a line may be written, and how many could not be since the last.
func (r *ration) take(now time.Time) (leftOut int, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if now.Sub(r.since) >= rationPeriod {
		r.since, r.used = now, 0
	}
	if r.used == rationLines {
		r.leftOut++
		return 0, false
	}
	r.used++
	leftOut, r.leftOut = r.leftOut, 0
	return leftOut, true
}
