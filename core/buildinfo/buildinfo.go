// Package buildinfo says which fraudd this is.
package buildinfo

import "runtime/debug"

// stamp is set by the linker, in a release.
var stamp string

// Version is that of the release, or else the module version that the go command put in the binary.
func Version() string {
	if stamp != "" {
		return stamp
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
