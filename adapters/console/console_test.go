package console

import (
	"maps"
	"regexp"
	"slices"
	"testing"
)

// A module that the page does not name would load only once another has asked for it.
func TestThePageNamesEachFile(t *testing.T) {
	page, files := Load()
	var named []string
	for _, match := range regexp.MustCompile(`"console/files/(.*?)"`).FindAllSubmatch(page, -1) {
		named = append(named, string(match[1]))
	}
	slices.Sort(named)
	if all := slices.Sorted(maps.Keys(files)); !slices.Equal(slices.Compact(named), all) {
		t.Errorf("it names %q of %q", named, all)
	}
}
