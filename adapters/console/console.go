// Package console holds the files of the web console, which a browser runs as they are.
package console

import (
	"embed"
	"io/fs"
)

//go:embed files
var files embed.FS

// Files returns index.html, and all that it loads.
func Files() fs.FS {
	sub, _ := fs.Sub(files, "files") // the name is valid
	return sub
}
