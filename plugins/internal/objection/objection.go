// Package objection gathers what is wrong with a built-in plugin's settings, and words what is wrong with its fit.
package objection

import (
	"fmt"

	"github.com/fraudd/fraudd/core/fraud"
)

// List is the objections so far.
type List fraud.SettingErrors

// Check objects to the setting at path unless ok.
func (l *List) Check(ok bool, path, format string, args ...any) {
	if !ok {
		*l = append(*l, fraud.SettingError{Path: path, Message: fmt.Sprintf(format, args...)})
	}
}

// Within objects to a number that is not from low to high.
func (l *List) Within(path string, value, low, high int) {
	l.Check(value >= low && value <= high, path, "%s is %d; make it from %d to %d", path, value, low, high)
}

// Between is [List.Within] for a number that need not be whole.
func (l *List) Between(path string, value, low, high float64) {
	l.Check(value >= low && value <= high, path, "%s is %v; make it from %v to %v", path, value, low, high)
}

// Hidden objects to a setting "hidden" with too many layers, or one too wide.
func (l *List) Hidden(widths []int, mostLayers, widest int) {
	l.Check(len(widths) <= mostLayers, "hidden", "hidden has %d layers; give it at most %d", len(widths), mostLayers)
	for i, width := range widths {
		l.Check(width >= 1 && width <= widest, fmt.Sprint("hidden.", i), "hidden has a layer of width %d; make it from 1 to %d", width, widest)
	}
}

// Unusable is the error of a plugin that cannot load a fit.
func Unusable(plugin string, cause error) error {
	return fmt.Errorf("not a usable %s model: %w; train it again", plugin, cause)
}
