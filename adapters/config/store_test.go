package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/adapters/config"
)

func TestAValkeyPasswordIsSavedOnlyFromAFileAndAsASecret(t *testing.T) {
	const url, scorer = "valkey://:sesame@db", "scorer \"kestrel\" { model = \"m\" }\n"
	dir := t.TempDir()
	file, plain := filepath.Join(dir, "secret.hcl"), filepath.Join(dir, "plain.hcl")
	equal(t, nil, os.WriteFile(file, []byte(scorer+`store { valkey = "`+url+`" }`), 0o600))
	equal(t, nil, os.WriteFile(plain, []byte(scorer), 0o600))
	for _, sources := range []config.Sources{{File: file}, {File: plain, Environ: []string{"FRAUDD_STORE_VALKEY=" + url}}} {
		sources.Builtins = []string{"kestrel"}
		c, err := config.Load(sources)
		equal(t, nil, err)
		equal(t, url, c.Store.Valkey)
		equal(t, sources.File == file, strings.Contains(string(c.Marshal(dir)), "sesame"))
		equal(t, sources.File == file, c.MayHoldSecrets())
	}
}
