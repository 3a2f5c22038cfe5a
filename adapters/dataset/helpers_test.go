package dataset

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"go.uber.org/goleak"

	"github.com/fraudd/fraudd/core/fraud"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// padding makes rows long, so that few of them fill several blocks.
var padding = strings.Repeat(" ", 100)

// open saves content as a file called data, and opens it.
func open(t *testing.T, content string, opts Options) (*File, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := Open(path, nil, opts)
	if err == nil {
		t.Cleanup(func() { f.Close() })
	}
	return f, err
}

func readTable(t *testing.T, content string, opts Options) (*fraud.Table, error) {
	t.Helper()
	f, err := open(t, content, opts)
	if err != nil {
		return nil, err
	}
	return f.Table(t.Context())
}

func readLog(t *testing.T, content string, opts Options) (*Log, error) {
	t.Helper()
	f, err := open(t, content, opts)
	if err != nil {
		return nil, err
	}
	return f.Log(t.Context(), false)
}

// streamed returns the rows that Stream gives, as spell does.
func streamed(t *testing.T, content string, opts Options, fields []fraud.Field, classes fraud.Classes) (string, error) {
	t.Helper()
	f, err := open(t, content, opts)
	if err != nil {
		return "", err
	}
	var rows strings.Builder
	err = f.Stream(t.Context(), fields, classes, func(batch *fraud.Table) error {
		rows.WriteString(spell(batch))
		return nil
	})
	return rows.String(), err
}

// spell writes a line for each row, with text in quotes and the class last.
func spell(table *fraud.Table) string {
	var out strings.Builder
	for row := range table.N {
		var cells []string
		for _, c := range table.Columns {
			if c.Text != nil {
				cells = append(cells, fmt.Sprintf("%q", c.Text.At(row)))
			} else {
				cells = append(cells, fmt.Sprint(c.Numbers[row]))
			}
		}
		if table.Labels != nil {
			cells = append(cells, fmt.Sprint("#", table.Labels.Of[row]))
		}
		out.WriteString(strings.Join(cells, " ") + "\n")
	}
	return out.String()
}

func numeric(names ...string) []fraud.Field {
	fields := make([]fraud.Field, len(names))
	for i, name := range names {
		fields[i].Name = name
	}
	return fields
}

func zipped(content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	w.Write([]byte(content)) //nolint:errcheck // a bytes.Buffer does not fail
	w.Close()
	return out.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%v\nwant\n%v", got, want)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}
