// Package access says who may ask what of a daemon, and how much at once.
package access

// Role is something that a key allows.
type Role string

// The roles. What is open to Anyone needs no key.
const (
	Anyone Role = ""
	Decide Role = "decide"
	Label  Role = "label"
	Read   Role = "read"
	Admin  Role = "admin"
)
