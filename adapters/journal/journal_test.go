package journal_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/fraudd/fraudd/adapters/journal"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, path string) *journal.Journal[float64] {
	t.Helper()
	j, err := journal.Open[float64](path)
	check(t, err)
	t.Cleanup(func() { check(t, j.Close()) })
	return j
}

// written returns the text of a journal in which "a" is 0.25 and "b" is 0.5.
func written(t testing.TB) (path string, text []byte) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "new", "journal")
	j := open(t, path)
	check(t, j.Add("a", 0.25))
	check(t, j.Add("b", 0.5))
	text, err := os.ReadFile(path)
	check(t, err)
	return path, text
}

func TestAFileCutAnywhereKeepsItsWholeRecordsAndTakesMore(t *testing.T) {
	path, text := written(t)
	for size := range len(text) + 1 {
		check(t, os.WriteFile(path, text[:size], 0o600))
		check(t, open(t, path).Add("c", 1))
		j := open(t, path)
		for key, whole := range map[string]bool{"a": size >= bytes.IndexByte(text, '\n'), "b": size >= len(text)-1, "c": true} {
			if _, found := j.Find(key); found != whole {
				t.Errorf("cut to %q, finding %q gives %v", text[:size], key, found)
			}
		}
	}
}

func TestAnAlteredRecordIsPassedOver(t *testing.T) {
	path, text := written(t)
	check(t, os.WriteFile(path, bytes.Replace(text, []byte("0.25"), []byte("0.95"), 1), 0o600))
	j := open(t, path)
	if value, found := j.Find("a"); found {
		t.Errorf("found %v", value)
	}
	if value, _ := j.Find("b"); value != 0.5 {
		t.Errorf("the next record is %v", value)
	}
}

func TestWritersSideBySideLoseNoBit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	writers := []*journal.Journal[float64]{open(t, path), open(t, path)}
	var adding sync.WaitGroup
	for i := range 20 {
		adding.Go(func() {
			if err := writers[i%2].Add(strconv.Itoa(i), float64(i)/7); err != nil {
				t.Error(err)
			}
		})
	}
	adding.Wait()
	j := open(t, path)
	for i := range 20 {
		if value, found := j.Find(strconv.Itoa(i)); !found || value != float64(i)/7 {
			t.Errorf("record %d is %v, %v", i, value, found)
		}
	}
}
