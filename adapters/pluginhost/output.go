package pluginhost

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
)

const (
	// maxLine is where a line is broken, so that one without end cannot fill memory.
	maxLine = 64 << 10

	// Even dropping costs the host something, so it rests after a read from which it
	// dropped lines. A plugin that prints faster than that waits for its own pipe.
	restPerRead = 5 * time.Millisecond
	restPerLine = 20 * time.Microsecond
)

// output logs what a plugin prints.
type output struct {
	ration *ration
	// last is the line of standard error that best explains an exit. A Python
	// traceback ends with it, and a Go one starts with it.
	last     string
	panicked bool
}

func (o *output) stdout() *lineWriter {
	return &lineWriter{handle: func(line []byte) bool {
		_, _, kept := o.logLine(hclog.Info, line)
		return kept
	}}
}

func (o *output) stderr() *lineWriter {
	return &lineWriter{handle: func(line []byte) bool {
		level, message, kept := o.logLine(hclog.Warn, line)
		if level >= hclog.Warn && strings.TrimSpace(message) != "" && !o.panicked {
			o.last = message
			o.panicked = strings.HasPrefix(message, "panic: ") || strings.HasPrefix(message, "fatal error: ")
		}
		return kept
	}}
}

// logLine logs an entry of hclog's JSON at its own level, and any other line at plain.
// Past the ration, a line is not even parsed.
func (o *output) logLine(plain hclog.Level, line []byte) (level hclog.Level, message string, kept bool) {
	if !o.ration.allows(line) {
		return plain, string(line), false
	}
	if len(bytes.TrimSpace(line)) == 0 {
		return hclog.NoLevel, "", true
	}
	level, message, args, ok := parseEntry(line)
	if !ok {
		level, message = plain, string(line)
	}
	o.ration.log.Log(level, message, args...)
	return level, message, true
}

func parseEntry(line []byte) (level hclog.Level, message string, args []any, ok bool) {
	var entry map[string]any
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber() // a float64 would print a million as 1e+06
	if decoder.Decode(&entry) != nil {
		return 0, "", nil, false
	}
	levelName, _ := entry["@level"].(string)
	level = hclog.LevelFromString(levelName)
	if message, ok = entry["@message"].(string); !ok || level < hclog.Trace || level > hclog.Error {
		return 0, "", nil, false
	}
	for _, key := range slices.Sorted(maps.Keys(entry)) {
		if !strings.HasPrefix(key, "@") {
			args = append(args, key, entry[key])
		}
	}
	return level, message, args, true
}

// lineWriter hands on what is written to it a line at a time.
type lineWriter struct {
	handle func(line []byte) (kept bool)
	line   []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	var rest time.Duration
	for part := range bytes.Lines(p) {
		text, ended := bytes.CutSuffix(part, []byte("\n"))
		w.line = append(w.line, text...)
		if ended || len(w.line) >= maxLine {
			if !w.handle(w.line) {
				rest = max(rest, restPerRead) + restPerLine
			}
			w.line = w.line[:0]
		}
	}
	time.Sleep(rest)
	return len(p), nil
}

// flush hands on a last line that has no end.
func (w *lineWriter) flush() {
	if len(w.line) > 0 {
		w.handle(w.line)
	}
}
