package pluginhost

import (
	"os"
	"syscall"
)

func self() (string, error) {
	_, err := os.Stat(procSelf)
	return procSelf, err
}

// dieWithHost reaches even a plugin that is frozen or does not watch its input.
func dieWithHost(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
