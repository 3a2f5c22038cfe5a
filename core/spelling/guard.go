package spelling

import (
	"regexp"
	"strconv"
	"strings"
)

// Guard puts an apostrophe before text that a spreadsheet would run as a formula, or that
// would be read back as an id that has been through a column of floats.
func Guard(text string) string {
	if needsGuard(strings.TrimLeft(text, "'")) {
		return "'" + text
	}
	return text
}

// Unguard undoes [Guard].
func Unguard(text string) string {
	if rest, ok := strings.CutPrefix(text, "'"); ok && needsGuard(strings.TrimLeft(rest, "'")) {
		return rest
	}
	return text
}

var floatID = regexp.MustCompile(`^(\d+,0|\d[.,]\d*[Ee]\+..)$`)

func needsGuard(text string) bool {
	switch {
	case len(text) < 2:
		return false
	case strings.IndexByte("=+-@\t\r", text[0]) >= 0:
		_, err := strconv.ParseFloat(text, 64)
		return err != nil || strings.ContainsAny(text, "iIxX_") // which only Go takes for numbers, as in -inf
	}
	return strings.ContainsAny(text, ",+") && floatID.MatchString(text)
}
