package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"github.com/fraudd/fraudd/adapters/valkeystore/valkeytest"
)

// cardPayment is the i-th on one card, a minute after the last.
func cardPayment(i int) string {
	return fmt.Sprintf(`{"id":"p%d","account":"4111111111111111","amount":%d.5,"merchant":"m%d","time":"2025-03-01T10:%02d:00Z"}`, i, 10+i*i, i%3, i)
}

const firstIsFraud = `{"id":"p0","label":"fraudulent","time":"2025-03-01T10:00:30Z"}`

func (d *daemon) awaitReadiness(t *testing.T, want int) {
	t.Helper()
	valkeytest.Await(t, fmt.Sprint("/readyz to be ", want), func() bool {
		status, _, _ := d.call("/readyz", "")
		return status == want
	})
}

// sameFeatures has a daemon decide a payment, and holds it to one that has seen them all.
func sameFeatures(t *testing.T, d, witness *daemon, i int) {
	t.Helper()
	d.ok(t, "/v1/decisions", cardPayment(i))
	witness.ok(t, "/v1/decisions", cardPayment(i))
	path := fmt.Sprint("/v1/decisions/p", i)
	if got, want := d.ok(t, path, "").Features, witness.ok(t, path, "").Features; len(got) == 0 || !reflect.DeepEqual(got, want) {
		t.Fatalf("payment %d has the features\n%s\nwant\n%s", i, got, want)
	}
}

func TestTwoDaemonsShareOneValkey(t *testing.T) {
	t.Parallel()
	const password = "sesame-7"
	server, dir := valkeytest.Start(t, "--requirepass", password), t.TempDir()
	url := "valkey://:" + password + "@" + server.Addr
	write(t, dir, "fraudd.hcl", fmt.Sprintf(`store { valkey = %q }`, url))
	pair, witness := []*daemon{serve(t, dir, "-c", "fraudd.hcl"), serve(t, dir, "--valkey", url, "--state-dir", "unused")}, serve(t, dir)

	for i := range 6 {
		if sameFeatures(t, pair[i%2], witness, i); i == 2 {
			pair[1].ok(t, "/v1/labels", firstIsFraud)
			witness.ok(t, "/v1/labels", firstIsFraud)
		}
		if first, again := pair[i%2].text(t, "/v1/decisions", cardPayment(i)), pair[1-i%2].text(t, "/v1/decisions", cardPayment(i)); !bytes.Equal(first, again) {
			t.Errorf("one daemon answers %s, and the other %s", first, again)
		}
	}
	if label := pair[0].ok(t, "/v1/decisions/p0", "").Label; label != "fraudulent" {
		t.Errorf("the other daemon sees the label %q", label)
	}
	export := fraudd(t, dir, "export", "-c", "fraudd.hcl")
	write(t, dir, "log.csv", string(export))
	out := refused(t, dir, "import", "log.csv", "-c", "fraudd.hcl")
	if !strings.Contains(out, "in use by 2 fraudd") {
		t.Errorf("import said %s", out)
	}

	// Only under the shared key does a rule's card number meet the hashes in an export.
	write(t, dir, "rule.hcl", "rule \"stolen\" {\n when = \"account == '4111111111111111'\"\n decision = \"fraudulent\"\n}")
	if hits := bytes.Count(fraudd(t, dir, "score", "log.csv", "-c", "rule.hcl", "--valkey", url), []byte("stolen")); hits != 6 {
		t.Errorf("the rule hit %d of\n%s", hits, export)
	}

	server.Kill()
	for _, d := range pair {
		status, text, err := d.call("/v1/decisions", cardPayment(6))
		reply := decode[struct {
			Decision string
			Stored   *bool
		}](text)
		if out += string(text); status != http.StatusServiceUnavailable || reply.Decision != "review" || reply.Stored == nil || *reply.Stored {
			t.Errorf("with the store down: %d %s %v", status, text, err)
		}
		d.awaitReadiness(t, http.StatusServiceUnavailable)
	}
	out += refused(t, dir, "export", "-c", "fraudd.hcl")
	fraudd(t, dir, "import", "log.csv", "-c", "fraudd.hcl", "--valkey", "", "--state-dir", "folder")
	server.Restart()
	for i, d := range pair {
		d.awaitReadiness(t, http.StatusOK)
		sameFeatures(t, d, witness, 6+i)
		d.stop(t, syscall.SIGTERM)
		out += d.log.String()
	}
	if _, err := os.Stat(filepath.Join(dir, "unused")); err == nil || strings.Contains(out, password) {
		t.Errorf("a daemon made a state folder, or the password is in\n%s", out)
	}
}

func TestABackupMovesARunningDaemonFromStoreToStore(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	from := []string{"--state-dir", "first"}
	d, witness := serve(t, dir, from...), serve(t, dir)
	sameFeatures(t, d, witness, 0)
	d.ok(t, "/v1/labels", firstIsFraud)
	witness.ok(t, "/v1/labels", firstIsFraud)
	record := d.text(t, "/v1/decisions/p0", "")

	for i, next := range []func() []string{
		func() []string { return []string{"--state-dir", "second"} },
		func() []string { return []string{"--valkey", valkeytest.Start(t).URL()} },
		func() []string { return []string{"--valkey", valkeytest.StartCluster(t, 3, 0).URL()} },
		func() []string { return []string{"--state-dir", "last"} },
	} {
		to, file := next(), fmt.Sprint(i, ".backup")
		fraudd(t, dir, append([]string{"backup", file}, from...)...)
		if out := refused(t, dir, append([]string{"restore", file}, from...)...); !strings.Contains(out, "in use") {
			t.Errorf("a restore under a daemon said %s", out)
		}
		d.stop(t, syscall.SIGTERM)
		if out, want := said(t, dir, append([]string{"restore", file}, to...)...), fmt.Sprint("restored ", i+1, " payments"); !strings.Contains(out, want) {
			t.Errorf("restore said %s", out)
		}
		d, from = serve(t, dir, to...), to
		if got := d.text(t, "/v1/decisions/p0", ""); !bytes.Equal(got, record) {
			t.Errorf("%s has\n%s\nwant\n%s", to, got, record)
		}
		sameFeatures(t, d, witness, i+1)
	}
}

func TestABackupGoesThroughPipesAndABadOneTouchesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, "log.csv", "id,time,account,amount\np1,2025-03-01,4111111111111111,1\n")
	fraudd(t, dir, "import", "log.csv", "--state-dir", "old")
	file := fraudd(t, dir, "backup", "-", "--state-dir", "old")

	write(t, dir, "cut", string(file[:len(file)-5]))
	out := refused(t, dir, "restore", "cut", "--state-dir", "new")
	if _, err := os.Stat(filepath.Join(dir, "new")); err == nil || !strings.Contains(out, "cut: the backup is cut short") {
		t.Errorf("restore made a folder, or said %s", out)
	}
	restore := exec.CommandContext(t.Context(), "fraudd", "restore", "-", "--state-dir", "new")
	restore.Dir, restore.Stdin = dir, bytes.NewReader(file)
	must(restore.Output())
	if out := said(t, dir, "import", "log.csv", "--state-dir", "new"); !strings.Contains(out, "imported 0 payments") {
		t.Errorf("under the restored key, import said %s", out)
	}
}
