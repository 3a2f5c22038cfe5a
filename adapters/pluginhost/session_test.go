package pluginhost

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestFailedStartsAreExplained(t *testing.T) {
	t.Parallel()
	for script, want := range map[string][]string{
		`echo "Loading model"; exec "$SELF" puppet`:                      {`printed "Loading model" in place of its handshake`, "only to standard error"},
		`printf "Loading..."; exec "$SELF" puppet`:                       {`printed "Loading...1|1|unix|`},
		`echo Traceback >&2; echo "No module named grpc" >&2; exit 4`:    {"exit status 4", `saying "No module named grpc"`},
		`echo "1|2|unix|$PLUGIN_UNIX_SOCKET_DIR/s|grpc"; read _`:         {"incompatible API version"},
		`echo "1|1|unix|$PLUGIN_UNIX_SOCKET_DIR/s|netrpc"; read _`:       {`unsupported plugin protocol "netrpc"`},
		`echo "1|1|tcp|127.0.0.1:0|grpc"; read _`:                        {"must use a Unix socket"},
		`echo "1|1|unix|$PLUGIN_UNIX_SOCKET_DIR/s|grpc"; exit 5`:         {"exit status 5"},
		`echo "1|1|unix|$PLUGIN_UNIX_SOCKET_DIR/s|grpc"; exec sleep 600`: {"connection to the plugin"},
	} {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			wantError(t, startError(t, scripted(t, script)), want...)
		})
	}
}

func TestMissingProgramsAreExplained(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	wantError(t, startError(t, Spec{}), "no command")
	wantError(t, startError(t, Spec{Dir: dir, Command: []string{"./acme"}}), filepath.Join(dir, "acme"), "no such file")
	wantError(t, startError(t, Spec{Dir: dir, Command: []string{"no-such-scorer"}}), `write "./no-such-scorer"`)
}

func TestAStartIsBounded(t *testing.T) {
	t.Parallel()
	p, _ := logged(t, scripted(t, "exec sleep 600"))
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := p.Start(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("past the caller's deadline, got %v", err)
	}

	p.startTimeout = 50 * time.Millisecond
	_, err := p.Start(t.Context())
	wantError(t, err, "did not flush its handshake", "within 50ms")
}

func TestAStartIsBoundedAfterTheHandshake(t *testing.T) {
	t.Parallel()
	p, book := logged(t, playing("mute"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	started := make(chan error)
	go func() {
		_, err := p.Start(ctx)
		started <- err
	}()
	book.await(t, "connected")
	cancel()
	if err := <-started; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func sum(path string) string { return fmt.Sprintf("%x", sha256.Sum256(must(os.ReadFile(path)))) }

func TestAPinCoversTheProgramByDefault(t *testing.T) {
	t.Parallel()
	spec := Spec{Dir: t.TempDir(), Command: []string{"./acme", "puppet"}}
	program := filepath.Join(spec.Dir, "acme")
	if err := os.Symlink(must(os.Executable()), program); err != nil {
		t.Fatal(err)
	}
	digest := sum(program)
	spec.SHA256 = strings.ToUpper(digest)
	if err := startError(t, spec); err != nil {
		t.Error(err)
	}
	spec.SHA256 = strings.Repeat("0", 64)
	wantError(t, startError(t, spec), program+" has the sha256 "+digest)
}

func TestAPinCoversAScriptAtEveryStart(t *testing.T) {
	t.Parallel()
	spec := scripted(t, `exec "$SELF" puppet`)
	script := filepath.Join(spec.Dir, "plugin.sh")
	spec.Pinned, spec.SHA256 = "plugin.sh", sum(script)
	s, book := start(t, spec)

	write(t, script, `touch ran; exec "$SELF" puppet`)
	signalTo(t, pidOf(t, s), syscall.SIGKILL)
	book.await(t, "not the pinned")
	wantError(t, s.Ready(), script, "not the pinned")
	if _, err := os.Stat(filepath.Join(spec.Dir, "ran")); err == nil {
		t.Error("the changed script ran")
	}

	write(t, script, `exec "$SELF" puppet`)
	eventually(t, "the pinned script serves again", func() bool { return order(t.Context(), s, "") == nil })
}
