package fraud

// Grid lists, for some of a plugin's settings, the values that are worth trying.
// Each value is JSON, such as "0.1" or "[64, 32]".
type Grid map[string][]string
