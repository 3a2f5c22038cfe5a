package kestrel

import "github.com/fraudd/fraudd/plugins/internal/nn/kernel"

// Kernels names the set of vector kernels that this processor runs the network on.
func Kernels() string { return kernel.Name() }
