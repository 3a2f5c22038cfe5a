// Package fraudd has no code. The daemon is cmd/fraudd, and plugin authors import
// plugins/sdk.
package fraudd
