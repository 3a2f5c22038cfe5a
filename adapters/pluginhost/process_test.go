package pluginhost

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fraudd/fraudd/ports"
)

func onlyOnLinux(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can do this")
	}
}

func killHostOf(t *testing.T, plugin Spec) {
	t.Helper()
	h := startHost(t, must(os.Executable()), plugin)
	pid, sockets := toPID(t, h.ask("pid")), h.ask("env PLUGIN_UNIX_SOCKET_DIR")
	signalTo(t, h.pid, syscall.SIGKILL)
	awaitGone(t, pid)
	if _, err := os.Stat(sockets); !filepath.IsAbs(sockets) || !os.IsNotExist(err) {
		t.Errorf("the socket folder %q is left behind", sockets)
	}
}

// The shell stands between them, so that no signal tells the plugin.
func TestTheSDKExitsWhenTheHostIsKilled(t *testing.T) {
	t.Parallel()
	killHostOf(t, Spec{Command: []string{"sh", "-c", `"$0" puppet; true`, must(os.Executable())}})
}

func TestAnyPluginDiesWhenTheHostIsKilled(t *testing.T) {
	t.Parallel()
	onlyOnLinux(t)
	killHostOf(t, playing("bare"))
}

func TestAPluginOutlivesTheHostsThreads(t *testing.T) {
	t.Parallel()
	onlyOnLinux(t)
	p, book := logged(t, playing("puppet"))
	// A goroutine that ends while it is locked takes its thread with it.
	onDoomedThread := func(f func()) {
		done := make(chan struct{})
		go func() {
			defer close(done)
			runtime.LockOSThread()
			f()
		}()
		<-done
	}
	var s ports.Scorer
	onDoomedThread(func() { s = must(p.Start(t.Context())) })
	defer s.Close()
	for range 200 {
		onDoomedThread(runtime.Gosched)
		obey(t, s, "")
	}
	if book.String() != "" {
		t.Error("the plugin was restarted")
	}
}

func TestASignalToTheHostsGroupSparesThePlugin(t *testing.T) {
	t.Parallel()
	h := startHost(t, must(os.Executable()), playing("puppet"))
	pid := toPID(t, h.ask("pid"))
	signalTo(t, -h.pid, syscall.SIGTERM)
	if got := toPID(t, h.ask("pid")); got != pid || must(syscall.Getpgid(pid)) != pid {
		t.Errorf("plugin %d is now %d, or does not lead its group", pid, got)
	}
}

// The SDK reads its own input to the end, and so would take these lines if it could.
func TestTheHostKeepsItsInput(t *testing.T) {
	t.Parallel()
	h := startHost(t, must(os.Executable()), playing("puppet"))
	defer time.AfterFunc(patience, func() { _ = syscall.Kill(h.pid, syscall.SIGKILL) }).Stop()
	for i := range 200 {
		if got := h.ask("env PLUGIN_FOR"); got != "fraudd" {
			t.Fatalf("line %d got %q", i+1, got)
		}
	}
}

func TestAPluginInheritsLittleOfTheEnvironment(t *testing.T) {
	t.Setenv("API_TOKEN", "secret")
	t.Setenv("GOMAXPROCS", "3")
	t.Setenv("GODEBUG", "panicnil=1")
	t.Setenv("TZ", "UTC")
	t.Setenv("PLUGIN_MULTIPLEX_GRPC", "true")
	spec := playing("puppet")
	spec.Env = map[string]string{"EXTRA": "given", "TZ": "Asia/Tokyo"}
	s, _ := start(t, spec)
	for key, want := range map[string]string{
		"API_TOKEN": "", "PLUGIN_MULTIPLEX_GRPC": "", "GOMAXPROCS": "3", "GODEBUG": "panicnil=1",
		"PATH": os.Getenv("PATH"), "EXTRA": "given", "TZ": "Asia/Tokyo",
	} {
		if got := answer(order(t.Context(), s, "env "+key)); got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
}

func TestALongTMPDIRIsAvoided(t *testing.T) {
	long := filepath.Join(t.TempDir(), strings.Repeat("x", 120))
	if err := os.Mkdir(long, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", long)
	s, _ := start(t, playing("puppet"))
	obey(t, s, "")
}

func TestTheSocketFolderIsPrivateAndGoesAfterAFailedStart(t *testing.T) {
	t.Parallel()
	err := startError(t, scripted(t, `ls -ld "$PLUGIN_UNIX_SOCKET_DIR"`))
	wantError(t, err, "drwx------")
	dir := regexp.MustCompile(`/\S+plugin-dir\d+`).FindString(err.Error())
	if _, err := os.Stat(dir); dir == "" || !os.IsNotExist(err) {
		t.Errorf("%q is left behind", dir)
	}
}

// It is not parallel: a file cannot be run while another test's fork holds it open.
func TestAnUpgradeDoesNotChangeWhatRestarts(t *testing.T) {
	onlyOnLinux(t)
	binary := filepath.Join(t.TempDir(), "fraudd")
	write(t, binary, string(must(os.ReadFile(procSelf))))
	h := startHost(t, binary, playing("puppet"))
	pid := toPID(t, h.ask("pid"))

	write(t, binary+".new", "#!/bin/sh\nexit 1\n")
	if err := os.Rename(binary+".new", binary); err != nil {
		t.Fatal(err)
	}
	signalTo(t, pid, syscall.SIGKILL)
	awaitGone(t, pid)
	eventually(t, "it serves again, under a readable name", func() bool { return h.ask("argv0") == binary })
}
