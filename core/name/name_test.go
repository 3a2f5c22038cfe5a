package name_test

import (
	"testing"

	"github.com/fraudd/fraudd/core/name"
)

func TestNearest(t *testing.T) {
	known := []string{"limit", "limits", "learning_rate", "V1"}
	for typed, want := range map[string]string{
		"limt": "limit", "LIMITS": "limits", "learningrate": "learning_rate", "v11": "V1", "epochs": "", "x": "", "": "",
	} {
		if got, _ := name.Nearest(typed, known); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", typed, got, want)
		}
	}
}
