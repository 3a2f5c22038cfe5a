package pluginhost

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// inherited is all of the host's environment that a plugin sees. The rest may hold secrets.
var inherited = []string{"PATH", "HOME", "TMPDIR", "TZ", "LANG", "LC_ALL", "LC_CTYPE", "GODEBUG", "GOMAXPROCS"}

// procSelf is the running binary on Linux, even once an upgrade has replaced its file.
const procSelf = "/proc/self/exe"

// Self returns the command that runs this same binary again, with args.
func Self(args ...string) ([]string, error) {
	program, err := self()
	if err != nil {
		return nil, fmt.Errorf("finding fraudd's own binary: %w", err)
	}
	return append([]string{program}, args...), nil
}

// command returns the spec's command, once it has checked the pin.
func (s Spec) command() (*exec.Cmd, error) {
	if len(s.Command) == 0 {
		return nil, errors.New("its plugin has no command")
	}
	program, err := s.program()
	if err != nil {
		return nil, fmt.Errorf("cannot run its plugin: %w", err)
	}
	if err := s.checkPin(program); err != nil {
		return nil, err
	}

	cmd := exec.Command(program, s.Command[1:]...)
	if program == procSelf {
		cmd.Args[0] = os.Args[0] // for whoever reads ps
	}
	cmd.Dir = s.Dir
	for _, key := range inherited {
		if value, ok := os.LookupEnv(key); ok {
			cmd.Env = append(cmd.Env, key+"="+value)
		}
	}
	for key, value := range s.Env {
		cmd.Env = append(cmd.Env, key+"="+value)
	}
	return cmd, nil
}

func (s Spec) program() (string, error) {
	program := s.Command[0]
	if strings.Contains(program, "/") {
		return filepath.Abs(s.resolve(program))
	}
	found, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("%w; for a file beside the config, write %q", err, "./"+program)
	}
	return found, nil
}

func (s Spec) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Dir, path)
}

func (s Spec) checkPin(program string) error {
	if s.SHA256 == "" {
		return nil
	}
	pinned := program
	if s.Pinned != "" {
		pinned = s.resolve(s.Pinned)
	}
	got, err := digest(pinned)
	if err != nil {
		return fmt.Errorf("checking its plugin's sha256: %w", err)
	}
	if !strings.EqualFold(got, s.SHA256) {
		return fmt.Errorf("%s has the sha256 %s, not the pinned %s; if you meant to change the file, pin the new one", pinned, got, s.SHA256)
	}
	return nil
}

func digest(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}
