package valkeystore

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/fraudd/fraudd/adapters/valkeystore/valkeytest"
)

func TestAFaultyURLIsRefusedAndNotQuoted(t *testing.T) {
	for _, url := range []string{
		"sesame", "valkey://", "valkey://:sesame@", "http://:sesame@db", "unix://:sesame@db/socket", "valkey://me:se%same@db", "valkey://me:sesame/x@db",
		"valkey://sesame:1/x@db", "valkey://sesame:1#x@db", "valkey://sesame:1?addr=x@db", "valkey://db?password=sesame", "valkey://me:sesame",
	} {
		if _, _, err := parseURL(url, ""); !errors.Is(err, errURL) {
			t.Errorf("%s gave %v", url, err)
		}
	}
	options, name, err := parseURL("valkeys://me:se%2Fsame@a?addr=b:7000", "")
	if err != nil || name != "valkeys://a" || options.Password != "se/same" || strings.Join(options.InitAddress, " ") != "a:6379 b:7000" {
		t.Errorf("got %s, %v, %v", name, options.InitAddress, err)
	}
	_, _, err = parseURL("valkey://db", "ca.pem")
	wantError(t, err, "valkeys://")
}

func TestWeakSettingsAreRefusedWithTheRemedy(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		args, remedy string
		acceptable   bool
	}{
		{"--appendonly no", "`appendonly yes`", true},
		{"--appendfsync everysec", "`appendfsync always`", true},
		{"--rename-command CONFIG HIDDEN", "allow CONFIG GET", true},
		{"--maxmemory-policy allkeys-lru", "`maxmemory-policy noeviction`", false},
	} {
		url := valkeytest.Start(t, strings.Fields(tc.args)...).URL()
		_, err := Open(t.Context(), url, Options{})
		wantError(t, err, tc.remedy)
		s, accepted := Open(t.Context(), url, Options{AcceptLoss: true})
		if errors.Is(err, ErrNotDurable) != tc.acceptable || (accepted == nil) != tc.acceptable {
			t.Fatalf("%s gave %v, and %v once loss was accepted", tc.args, err, accepted)
		} else if accepted == nil {
			must(t, s.Close())
		}
	}
}

func TestSettingsThatWeakenLaterAreLogged(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var log bytes.Buffer
	server := valkeytest.Start(t)
	s := open(t, server.URL(), Options{Logger: hclog.New(&hclog.LoggerOptions{Output: &log, Mutex: &mu}), auditPeriod: 20 * time.Millisecond})
	for _, tc := range []struct{ setting, value, remedy string }{
		{"appendfsync", "everysec", "`appendfsync always`"},
		{"maxmemory-policy", "allkeys-lru", "`maxmemory-policy noeviction`"},
	} {
		server.Do("CONFIG", "SET", tc.setting, tc.value)
		valkeytest.Await(t, "the log to name "+tc.remedy, func() bool {
			mu.Lock()
			defer mu.Unlock()
			return strings.Contains(log.String(), tc.remedy)
		})
	}
	claim(t, s, 0, 1)
}

func TestAReplicaIsRefused(t *testing.T) {
	t.Parallel()
	_, port, _ := strings.Cut(valkeytest.Start(t).Addr, ":")
	_, err := Open(t.Context(), valkeytest.Start(t, "--replicaof", "127.0.0.1", port).URL(), Options{Purpose: ToRead})
	wantError(t, err, "name its primary")
}

func TestTLSWithAPrivateCAAndAUser(t *testing.T) {
	t.Parallel()
	lender := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	must(t, err)
	file, port := filepath.Join(t.TempDir(), "both.pem"), valkeytest.FreePort()
	must(t, os.WriteFile(file, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))
	server := valkeytest.Start(t, "--tls-port", port, "--tls-cert-file", file, "--tls-key-file", file, "--tls-auth-clients", "no")
	server.Do(strings.Fields("ACL SETUSER fraudd on >sesame ~fraudd:* +@all -@dangerous +info +config|get")...)

	s := open(t, "valkeys://fraudd:sesame@127.0.0.1:"+port, Options{CAFile: file})
	claim(t, s, 0, 3)
	must(t, errors.Join(s.SaveCheckpoint(t.Context(), []byte("mark")), s.Ready()))
	_, err = Open(t.Context(), "valkeys://fraudd:sesame@127.0.0.1:"+port, Options{})
	wantError(t, err, "certificate")
	_, err = Open(t.Context(), "valkeys://fraudd:sesame2@127.0.0.1:"+port, Options{CAFile: file})
	if wantError(t, err, "WRONGPASS"); strings.Contains(err.Error()+s.String(), "sesame") {
		t.Errorf("the password is in %q or %q", err, s)
	}
}
