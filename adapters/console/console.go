// Package console holds the files of the web console, which need no tool to build them.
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

func read(name string) []byte {
	content, err := embedded.ReadFile("files/" + name)
	if err != nil {
		panic(err) // one of our own files names it
	}
	return content
}

// Load returns the page, and the files that it loads by their paths below console/files/. Those
// start with a digest of them all, so a browser may keep each for good.
func Load() (page []byte, files map[string][]byte) {
	contents := map[string][]byte{"main.js": join("main"), "base.css": read("base.css"), "pages.css": read("pages.css"), "icon.svg": read("icon.svg")}
	edition := fmt.Sprintf("%.6x", sha256.Sum256(fmt.Appendf(nil, "%q", contents)))
	files = make(map[string][]byte)
	for name, content := range contents {
		files[path.Join(edition, name)] = content
	}
	return bytes.ReplaceAll(read("index.html"), []byte("EDITION"), []byte(edition)), files
}
