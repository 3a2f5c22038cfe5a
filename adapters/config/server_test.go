package config_test

import (
	"strings"
	"testing"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/core/access"
)

func TestKeysComeFromBlocksAndAVariable(t *testing.T) {
	shop, _ := access.NewKey("shop", []access.Role{access.Decide, access.Label})
	scraper, _ := access.NewKey("scraper", nil)
	ops, _ := access.NewKey("ops", []access.Role{access.Admin, access.Read})
	block, err := config.MarshalKey(shop)
	if err != nil {
		t.Fatal(err)
	}
	text := "server {\n  hosts         = [\"proxy.test\"]\n  max_in_flight = 9\n}\n\n" + string(block) + "\nscorer \"kestrel\" {\n}\n"
	src := write(t, text)
	src.Environ = []string{"FRAUDD_SERVER_KEYS=" + config.FormatKey(scraper) + "," + config.FormatKey(ops), "FRAUDD_SERVER_MAX_CONNECTIONS=7"}
	c := load(t, src)
	equal(t, access.Rules{Keys: []access.Key{shop, scraper, ops}, Hosts: []string{"proxy.test"}, MaxInFlight: 9, MaxConnections: 7}, c.Access())
	equal(t, text, string(c.Marshal(".")))
}

func TestMistakesInAccess(t *testing.T) {
	_, secret := access.NewKey("", nil)
	const block = "key \"a\" { sha256 = \"" + digest + "\" }\n"
	for text, want := range map[string]string{
		`key "a" { sha256 = "` + secret + `" }`:            "and not the secret",
		`server { keys = ["` + secret + `"] }`:             "write NAME:ROLE+ROLE:SHA256",
		`server { keys = ["a:read:` + secret + `"] }`:      "and not the secret",
		`key "a" { roles = ["read"] }`:                     "there is no sha256",
		`key "a" { roles = ["admn"] }`:                     `did you mean "admin"?`,
		`key "a" { roles = ["any"] }`:                      "unknown role",
		block + `server { keys = ["A::` + digest + `"] }`:  "the name is already taken",
		block + `server { keys = ["b::` + digest + `"] }`:  `the same secret as "a"`,
		`server { tls_key = "key.pem" }`:                   "needs both tls_cert and tls_key",
		`server { client_ca = "ca.pem" }`:                  "needs both tls_cert and tls_key",
		`server { hosts = ["https://fraudd.test:8410/"] }`: "no scheme or port",
		`server { max_in_flight = 0 }`:                     "is not a limit",
		`server { drain_delay = "1m" }`:                    `at most "30s"`,
	} {
		if _, err := config.Load(write(t, text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret) {
			t.Errorf("%s\ngot %v, want %s", text, err, want)
		}
	}
}
