// Package console holds the files of the web console, which a browser runs as they are.
package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"path"
)

//go:embed files
var embedded embed.FS

// Load returns the page, and the files that it loads by their paths below console/files/. Those
// start with a digest of them all, so a browser may keep each for good.
func Load() (page []byte, files map[string][]byte) {
	entries, _ := embedded.ReadDir("files") // reading what is embedded cannot fail
	contents, digest := make(map[string][]byte), sha256.New()
	for _, entry := range entries {
		contents[entry.Name()], _ = embedded.ReadFile("files/" + entry.Name())
		fmt.Fprintf(digest, "%q%q", entry.Name(), contents[entry.Name()])
	}
	edition, page := fmt.Sprintf("%.6x", digest.Sum(nil)), contents["index.html"]
	delete(contents, "index.html")
	files = make(map[string][]byte)
	for name, content := range contents {
		files[path.Join(edition, name)] = content
	}
	return bytes.ReplaceAll(page, []byte("EDITION"), []byte(edition)), files
}
