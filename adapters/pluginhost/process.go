package pluginhost

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"
)

// pipeGrace is how long a dead plugin's children may hold its output open.
const pipeGrace = 100 * time.Millisecond

// process is a plugin as the operating system sees it.
type process struct {
	cmd *exec.Cmd
	// stdin carries nothing. Its end tells the plugin to exit.
	stdin     io.Closer
	output    *output
	firstLine chan string // of standard output

	// exited is closed once the process has gone and its output is logged.
	exited chan struct{}
	// killGroup works once, as the group's id may later be another's.
	killGroup func()
}

// startProcess starts cmd in a process group of its own, so that a signal to the
// host's group leaves the plugin to finish the calls in flight.
func startProcess(cmd *exec.Cmd, ration *ration) (*process, error) {
	p := &process{cmd: cmd, output: &output{ration: ration}, firstLine: make(chan string, 1), exited: make(chan struct{})}
	p.killGroup = sync.OnceFunc(func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) })

	var err error
	if p.stdin, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, stderr := p.output.stdout(), p.output.stderr()
	logLine := stdout.handle
	stdout.handle = func(line []byte) bool {
		p.firstLine <- string(line)
		stdout.handle = logLine
		return true
	}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, stderr, pipeGrace
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithHost(cmd.SysProcAttr)

	started := make(chan error)
	go func() {
		// Linux takes the end of the thread that started a process for the end of
		// the host, so this goroutine keeps that thread to itself.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()

		err := cmd.Start()
		started <- err
		if err != nil {
			return
		}
		_ = cmd.Wait() // exitError has the outcome
		p.killGroup()  // for any children
		stdout.flush()
		stderr.flush()
		ration.tally()
		close(p.exited)
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("cannot run its plugin: %w", err)
	}
	return p, nil
}

// awaitFirstLine returns the first line of standard output.
func (p *process) awaitFirstLine(ctx context.Context) (string, error) {
	select {
	case line := <-p.firstLine:
		return line, nil
	case <-ctx.Done():
		return "", ctx.Err()
	case <-p.exited:
	}
	select {
	case line := <-p.firstLine:
		return line, nil
	default:
		return "", p.exitError()
	}
}

// exitError says how the process ended, once it has.
func (p *process) exitError() error {
	<-p.exited
	how := p.cmd.ProcessState.String()
	if words := p.output.last; words != "" {
		return fmt.Errorf("the plugin exited (%s), saying %.300q", how, words)
	}
	return fmt.Errorf("the plugin exited (%s)", how)
}
