package main

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"

	"github.com/fraudd/fraudd/adapters/grpcapi/frauddv1"
)

// issuedKey is what fraudd key new prints.
type issuedKey struct{ block, variable, header string }

func issueKey(t *testing.T, name, roles string) issuedKey {
	t.Helper()
	var notes bytes.Buffer
	cmd := exec.Command("fraudd", "key", "new", name, "--roles", roles)
	cmd.Stderr = &notes
	block := string(must(cmd.Output()))
	found := regexp.MustCompile(`(?s)FRAUDD_SERVER_KEYS=(\S+).*Authorization: (Bearer \S+)`).FindStringSubmatch(notes.String())
	if found == nil || strings.Contains(block, "fraudd_") {
		t.Fatalf("got %s%s", block, &notes)
	}
	return issuedKey{block, found[1], found[2]}
}

// askWith returns the status and the body, or else the error.
func askWith(client *http.Client, key issuedKey, method, url string) string {
	request := must(http.NewRequest(method, url, nil))
	request.Header.Set("Authorization", key.header)
	request.Close = true
	response, err := client.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	return fmt.Sprint(response.StatusCode, " ", string(must(io.ReadAll(response.Body))))
}

func mustMatch(t *testing.T, got, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(got) {
		t.Errorf("got %s\nwant %s", got, pattern)
	}
}

func putFile(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestKeysGuardADaemonBeyondLoopbackAndChangeOnReload(t *testing.T) {
	dir, old, next := t.TempDir(), issueKey(t, "old", "admin"), issueKey(t, "next", "read,admin")
	putFile(t, dir, "fraudd.hcl", old.block)
	d := serve(t, dir, "-c", "fraudd.hcl", "--http", "0.0.0.0:0")
	_, port, _ := net.SplitHostPort(d.HTTP)
	base := "http://127.0.0.1:" + port
	mustMatch(t, askWith(d.client, next, "GET", base+"/v1/decisions"), "^401")

	putFile(t, dir, "fraudd.hcl", "")
	mustMatch(t, askWith(d.client, old, "POST", base+"/v1/admin/reload"), "^422 .*open to other machines, and there is no key")
	putFile(t, dir, "fraudd.hcl", `server { drain_delay = "2s" }`+next.block)
	must(d.dial(t).Reload(metadata.AppendToOutgoingContext(t.Context(), "authorization", old.header), &frauddv1.ReloadRequest{}))
	mustMatch(t, askWith(d.client, old, "GET", base+"/v1/decisions"), "^401")
	mustMatch(t, askWith(d.client, next, "GET", base+"/v1/decisions"), "^200")

	if err := d.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	eventually(t, "it says that it is stopping", func() bool {
		return strings.Contains(askWith(d.client, issuedKey{}, "GET", base+"/readyz"), "stopping")
	})
	mustMatch(t, askWith(d.client, next, "GET", base+"/v1/decisions"), "^200")
	d.stop(t, 0)
	mustMatch(t, d.log.String(), `(?s)in the clear.*"request refused".*"request_id"`)
	if strings.Contains(d.log.String(), "Bearer") || strings.Contains(d.log.String(), "fraudd_") {
		t.Errorf("the log has a secret:\n%s", &d.log)
	}
}

func TestAReloadKeepsTheLastKeyOnLoopbackToo(t *testing.T) {
	t.Parallel()
	dir, key := t.TempDir(), issueKey(t, "ops", "admin")
	putFile(t, dir, "fraudd.hcl", countingConfig+key.block)
	d := serve(t, dir, "-c", "fraudd.hcl")
	putFile(t, dir, "fraudd.hcl", countingConfig)
	mustMatch(t, askWith(d.client, key, "POST", "http://"+d.HTTP+"/v1/admin/reload"), "^422 .*the config has no key")
	mustMatch(t, askWith(d.client, issuedKey{}, "GET", "http://"+d.HTTP+"/v1/decisions"), "^401")
}

// selfSigned saves NAME.pem and NAME.key, and returns them with a pool that trusts them.
func selfSigned(t *testing.T, dir, name string) (tls.Certificate, *x509.CertPool) {
	t.Helper()
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	cert := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, public, private))})
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))})
	putFile(t, dir, name+".pem", string(cert))
	putFile(t, dir, name+".key", string(key))
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(cert)
	return must(tls.X509KeyPair(cert, key)), pool
}

func TestTLSAndClientCertificatesChangeOnReload(t *testing.T) {
	dir, key := t.TempDir(), issueKey(t, "ops", "admin")
	_, roots := selfSigned(t, dir, "server")
	known, _ := selfSigned(t, dir, "client")
	stranger, _ := selfSigned(t, dir, "stranger")
	for name, value := range map[string]string{"KEYS": key.variable, "TLS_CERT": "server.pem", "TLS_KEY": "server.key", "CLIENT_CA": "client.pem"} {
		t.Setenv("FRAUDD_SERVER_"+name, value)
	}
	d := serve(t, dir)
	expect := func(works bool, roots *x509.CertPool, certificates ...tls.Certificate) {
		t.Helper()
		config := &tls.Config{RootCAs: roots, Certificates: certificates}
		conn := must(grpc.NewClient(d.GRPC, grpc.WithTransportCredentials(credentials.NewTLS(config))))
		defer conn.Close()
		ctx := metadata.AppendToOutgoingContext(t.Context(), "authorization", key.header)
		_, err := frauddv1.NewFraudServiceClient(conn).ListDecisions(ctx, &frauddv1.ListDecisionsRequest{})
		got := askWith(&http.Client{Transport: &http.Transport{TLSClientConfig: config}}, key, "GET", "https://"+d.HTTP+"/v1/decisions")
		if strings.HasPrefix(got, "200") != works || (err == nil) != works {
			t.Errorf("HTTP gave %s, and gRPC %v", got, err)
		}
	}
	expect(true, roots, known)
	expect(false, roots, stranger)
	expect(false, roots)
	mustMatch(t, askWith(d.client, key, "GET", "http://"+d.HTTP+"/healthz"), "^400 .*use https://")

	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{known}}}}
	mustMatch(t, askWith(client, issuedKey{}, "GET", "https://"+d.HTTP+"/v1/decisions"), "^401")
	putFile(t, dir, "server.key", "")
	mustMatch(t, askWith(client, key, "POST", "https://"+d.HTTP+"/v1/admin/reload"), "^422 .*FRAUDD_SERVER_TLS_CERT: server: tls_cert")
	_, newRoots := selfSigned(t, dir, "server")
	renewed, _ := selfSigned(t, dir, "client")
	mustMatch(t, askWith(client, key, "POST", "https://"+d.HTTP+"/v1/admin/reload"), "^200")
	expect(true, newRoots, renewed)
	expect(false, newRoots, known)
	expect(false, roots, renewed)
}
