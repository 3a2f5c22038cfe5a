//go:build !linux

package pluginhost

import (
	"os"
	"syscall"
)

func self() (string, error) { return os.Executable() }

// dieWithHost has no help from this system, and leaves it to the plugin to notice
// that its input has ended.
func dieWithHost(*syscall.SysProcAttr) {}
