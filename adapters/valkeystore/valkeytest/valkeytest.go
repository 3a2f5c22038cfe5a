// Package valkeytest runs real Valkey servers on loopback for a test, which it skips unless
// valkey-server is on the PATH. They sync every write, and end with the test.
package valkeytest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/valkey-io/valkey-go"
)

// Server is one valkey-server, which keeps its port and its files over a restart.
type Server struct {
	// Addr is the host and the port.
	Addr string

	t       testing.TB
	dir     string
	args    []string
	process *exec.Cmd
	ended   chan struct{}
}

// Start runs a server. args, such as "--maxmemory", "8mb", overrule its settings.
func Start(t testing.TB, args ...string) *Server {
	t.Helper()
	s := newServer(t, args)
	s.Restart()
	return s
}

func newServer(t testing.TB, args []string) *Server {
	t.Helper()
	if _, err := exec.LookPath("valkey-server"); err != nil {
		t.Skip("valkey-server is not on the PATH")
	}
	port := FreePort()
	s := &Server{Addr: "127.0.0.1:" + port, t: t, dir: t.TempDir()}
	s.args = append([]string{
		"--bind", "127.0.0.1", "--port", port, "--dir", s.dir, "--logfile", "log", "--save", "",
		"--appendonly", "yes", "--appendfsync", "always", "--repl-diskless-sync-delay", "0",
	}, args...)
	t.Cleanup(s.Kill)
	return s
}

// FreePort returns one below those that systems hand out, so that it stays free over a restart.
func FreePort() string {
	for {
		port := strconv.Itoa(12000 + rand.N(20000))
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil && listener.Close() == nil {
			return port
		}
	}
}

// URL is for valkeystore.Open, and for --valkey.
func (s *Server) URL() string { return "valkey://" + s.Addr }

// Restart runs a server that has ended, and waits until it has loaded its data.
func (s *Server) Restart() {
	s.t.Helper()
	log := filepath.Join(s.dir, "log")
	_ = os.Remove(log) // there is none at first
	process, ended := exec.Command("valkey-server", s.args...), make(chan struct{})
	if err := process.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.process, s.ended = process, ended
	go func() {
		_ = process.Wait() // it is meant to be killed
		close(ended)
	}()
	Await(s.t, "a server to start", func() bool {
		text, _ := os.ReadFile(log)
		if !s.Running() {
			s.t.Fatalf("valkey-server %q ended:\n%s", s.args, text)
		}
		return strings.Contains(string(text), "Ready to accept connections")
	})
}

// Running is also true of a server that is frozen.
func (s *Server) Running() bool {
	select {
	case <-s.ended:
		return false
	default:
		return s.process != nil
	}
}

// Kill is kill -9.
func (s *Server) Kill() {
	if s.Running() {
		s.signal(syscall.SIGKILL)
		<-s.ended
	}
}

// Freeze leaves the server's connections open and unanswered.
func (s *Server) Freeze() { s.signal(syscall.SIGSTOP) }

// Thaw undoes Freeze.
func (s *Server) Thaw() { s.signal(syscall.SIGCONT) }

func (s *Server) signal(signal syscall.Signal) {
	_ = s.process.Process.Signal(signal) // it may have ended
}

// Do sends a command, and returns the reply: a text as it is, and anything else as Go prints it.
func (s *Server) Do(words ...string) string {
	s.t.Helper()
	client, err := valkey.NewClient(valkey.ClientOption{InitAddress: []string{s.Addr}, ForceSingleClient: true, DisableCache: true, DisableRetry: true})
	if err != nil {
		s.t.Fatal(err)
	}
	defer client.Close()
	reply, err := client.Do(context.Background(), client.B().Arbitrary(words...).Build()).ToAny()
	if err != nil && !valkey.IsValkeyNil(err) {
		s.t.Fatalf("%s: %q: %v", s.Addr, words, err)
	}
	return fmt.Sprint(reply)
}

// Await fails the test unless done comes true within a minute.
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}
