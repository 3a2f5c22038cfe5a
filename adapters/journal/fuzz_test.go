package journal_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/fraudd/fraudd/core/fuzztest"
)

// Whatever a file holds, a record that is added to it is found again.
func FuzzJournal(f *testing.F) {
	_, text := written(f)
	f.Add(text)
	f.Fuzz(func(t *testing.T, text []byte) {
		fuzztest.Budget(t, 1<<20+1000*len(text))
		path := filepath.Join(t.TempDir(), "journal")
		check(t, os.WriteFile(path, text, 0o600))
		check(t, open(t, path).Add("a", 0.125))
		if value, _ := open(t, path).Find("a"); value != 0.125 {
			t.Errorf("got %v", value)
		}
	})
}
