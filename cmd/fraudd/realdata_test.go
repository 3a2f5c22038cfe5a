package main

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestRealCardDataScoresTheSameEverywhere(t *testing.T) {
	path, dir := must(filepath.Abs(filepath.Join(setting(t, "FRAUDD_DATA"), "ulb.csv.gz"))), t.TempDir()
	fraudd(t, dir, "train", path, "--label", "Class", "--plugin", "kestrel", "--out", "m")
	file := must(os.Open(path))
	defer file.Close()
	sameEverywhere(t, dir, path, records(must(io.ReadAll(must(gzip.NewReader(file))))))
}
