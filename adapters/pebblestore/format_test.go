package pebblestore

import (
	"bytes"
	"flag"
	"os"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/fraudd/fraudd/adapters/internal/codec"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
	"github.com/fraudd/fraudd/ports/porttest"
)

var fixture = flag.String("fixture", "", "write a store for testdata to this new folder")

// fixtureRecords must never change, as old fixtures hold them.
func fixtureRecords() []*fraud.Record {
	at := time.Date(1969, 12, 31, 23, 59, 59, 1000, time.UTC)
	full := fraud.Record{
		Transaction: fraud.Transaction{
			ID: "flushed", Account: "a", Amount: 12.5, Time: at, Currency: "EUR", Merchant: "m", Category: "c",
			Country: "FR", HomeCountry: "DE", Place: fraud.Place{Lat: 1, Lon: -2, Known: true}, CardPresent: fraud.Yes,
			Device: "d", AccountOpened: at.Add(-time.Hour), Attributes: map[string]string{"k": "v"}, Features: map[string]float32{"f": 3},
		},
		Stamped: true, Received: at.Add(1), Labels: []fraud.Label{{Class: fraud.Fraudulent, Time: at.Add(time.Hour)}},
		Outcome: &fraud.Outcome{
			Decision: fraud.Review, Rule: "r", Probabilities: []float32{0.25, 0.75}, Stage: "s", Degraded: []string{"g"}, Missing: []string{"x"},
			Reasons: []fraud.Reason{{Input: "x", Number: 4, Effect: 5}, {Rule: "r", Text: "x > 1"}, {Branch: "b"}},
			Evidence: &fraud.Evidence{
				Edition: &fraud.Edition{Numbers: []string{"x"}, Texts: []string{"t"}, Models: map[string]string{"s": "9f"}},
				Numbers: []float32{4}, Texts: []string{"w"},
			},
		},
	}
	logged := full
	logged.ID, logged.Time = "logged", at.Add(time.Second)
	return []*fraud.Record{&full, &logged}
}

func TestReadsFormat1(t *testing.T) {
	records := fixtureRecords()
	if *fixture != "" {
		s := open(t, *fixture, Options{})
		must(t, s.Save(t.Context(), records[:1]))
		must(t, s.db.Flush())
		must(t, s.Save(t.Context(), records[1:]))
		must(t, s.SaveCheckpoint(t.Context(), []byte("mark")))
		must(t, s.Close())
	}
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	s := open(t, dir, Options{})
	wantRecords(t, s, records)
	var scanned []*fraud.Record
	for r, err := range s.Scan(t.Context(), ports.Scope{Account: "a"}) {
		must(t, err)
		scanned = append(scanned, r)
	}
	records[0].Outcome.Evidence = nil
	must(t, porttest.SameRecords(scanned, records))
	if checkpoint, err := s.Checkpoint(t.Context()); string(checkpoint) != "mark" {
		t.Errorf("the checkpoint is %q, %v", checkpoint, err)
	}
}

func TestForgetLeavesNoKeysAndSaysSo(t *testing.T) {
	var log bytes.Buffer
	s := open(t, memDir, Options{FS: smallDisk(), Logger: hclog.New(&hclog.LoggerOptions{Output: &log})})
	must(t, s.Save(t.Context(), porttest.Records(0, 2*forgetBatch)))
	must(t, s.Forget(t.Context(), time.Now()))
	if !bytes.Contains(log.Bytes(), []byte("payments=1024")) {
		t.Errorf("the log has %q", &log)
	}
	it, err := s.db.NewIter(nil)
	must(t, err)
	defer it.Close()
	for it.First(); it.Valid(); it.Next() {
		if key := it.Key(); key[0] != editionTable && string(key) != cardKeyDigestKey && !bytes.HasSuffix(key, codec.AppendPosition(nil, codec.EndOfTime)) {
			t.Fatalf("%q is left", it.Key())
		}
	}
}
