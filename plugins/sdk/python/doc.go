// Package python has no Go code. The folder holds fraudd_sdk, the SDK for plugins in Python.
package python

//go:generate go test -run TestDescriptorIsCurrent -update
