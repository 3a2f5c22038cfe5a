package config_test

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/adapters/config"
)

func save(t *testing.T, c *config.Config, dir string) config.Sources {
	t.Helper()
	file := filepath.Join(dir, "fraudd.hcl")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, c.Marshal(dir), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.Sources{File: file, Builtins: builtins}
}

func TestMarshalReadsBack(t *testing.T) {
	c := load(t, write(t, everything))
	equal(t, c, load(t, save(t, c, ".")))
}

func TestMarshalKeepsWhatTrainingNeeds(t *testing.T) {
	src := write(t, `server { http = ":1" }`)
	src.DefaultScorers = []string{"kestrel"}
	src.Environ = []string{"FRAUDD_LOG_LEVEL=debug", "FRAUDD_POLICY_MODE=strict"}
	src.Set = []string{"hidden=64,16", "rate=1e-3"}
	src.Flags = []config.Flag{
		{Name: "--http", Key: "server.http", Value: ":2"},
		{Name: "--label", Key: "data.label", Value: "Class"},
		{Name: "--label-delay", Key: "data.label_delay", Value: "0"},
	}
	c := load(t, src)
	c.Scorers[0].Model = "m/kestrel.safetensors"
	equal(t, `server {
  http = ":1"
}

scorer "kestrel" {
  model = "kestrel.safetensors"
  config {
    hidden = [64, 16]
    rate   = 0.001
  }
}

policy {
  mode = "strict"
}

data {
  label       = "Class"
  label_delay = "0s"
}
`, string(c.Marshal("m")))
}

func TestASavedFolderCanBeMoved(t *testing.T) {
	c := load(t, write(t, everything))
	c.Scorers[1].Model = filepath.Join(c.Dir, "out", "house.safetensors")
	src := save(t, c, "out")

	c.Dir = filepath.Join(t.TempDir(), "moved")
	if err := os.Rename("out", c.Dir); err != nil {
		t.Fatal(err)
	}
	src.File = filepath.Join(c.Dir, "fraudd.hcl")
	c.Scorers[1].Model = filepath.Join(c.Dir, "house.safetensors")
	equal(t, c, load(t, src))
}

func TestOddNamesStayText(t *testing.T) {
	pieces := []string{`"`, `\`, "$", "%", "{", "}", "${x}", "%{if}", "\n", "\r", "\t", "\x00", " ", "#", "~", ".", "é", "金額", "🙂", "\ufeff", "for", "null", "1"}
	random := rand.New(rand.NewPCG(1, 2))
	odd := func() string {
		var b strings.Builder
		for range 1 + random.IntN(4) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		return b.String()
	}
	c := load(t, write(t, `scorer "kestrel" {}`))
	for i := 0; i < 300 && !t.Failed(); i++ {
		c.Data.Label, c.Data.Ignore = odd(), []string{odd()}
		c.Data.Map = map[string]string{"attributes." + odd() + "x": odd()}
		c.Scorers[0].Settings, _ = json.Marshal(map[string]any{odd(): map[string]string{odd(): odd()}})
		got, err := config.Load(save(t, c, "."))
		if err != nil {
			t.Fatalf("%v\n%s", err, c.Marshal("."))
		}
		equal(t, c, got)
	}
}
