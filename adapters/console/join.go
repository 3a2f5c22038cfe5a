package console

import (
	"fmt"
	"regexp"
)

// The modules keep to these two forms, and import in no circle.
var (
	imports = regexp.MustCompile(`(?m)^import (\{.*\}) from '\./(\w+)\.js'`)
	exports = regexp.MustCompile(`(?m)^export ((?:const|class|function|async function) (\w+))`)
)

// join makes one script of a module and all that it imports, since a browser fetches only six files
// at a time. Each keeps a scope of its own.
func join(main string) (script []byte) {
	joined := make(map[string]bool)
	var add func(module string)
	add = func(module string) {
		if joined[module] {
			return
		}
		joined[module] = true
		source := read(module + ".js")
		for _, match := range imports.FindAllSubmatch(source, -1) {
			add(string(match[2]))
		}
		var names []byte
		for _, match := range exports.FindAllSubmatch(source, -1) {
			names = fmt.Appendf(names, "%s, ", match[2])
		}
		source = exports.ReplaceAll(imports.ReplaceAll(source, []byte("const $1 = ${2}_js")), []byte("$1"))
		script = fmt.Appendf(script, "const %s_js = (() => {\n%sreturn {%s}\n})()\n\n", module, source, names)
	}
	add(main)
	return script
}
