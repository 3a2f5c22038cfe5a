package ports

// Refusal is a plugin's own account of why a call failed, such as a loss that diverged.
// The same call would fail again, which is not so for a crash or a hang.
type Refusal string

func (r Refusal) Error() string { return string(r) }
