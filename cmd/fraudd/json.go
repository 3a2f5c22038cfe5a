package main

import (
	"encoding/json"
	"io"
)

// writeJSON writes one document, as a command does for --json.
func writeJSON[T any](w io.Writer, document T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}
