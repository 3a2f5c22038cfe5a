package main

import (
	"strings"
	"testing"
)

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	for _, cmd := range newRoot().Commands() {
		args, ok := strings.CutPrefix(cmd.Example, "  go run ./cmd/fraudbench "+cmd.Name())
		first, _, _ := strings.Cut(args, "\n")
		if err := cmd.ParseFlags(strings.Fields(first)); !ok || err != nil {
			t.Errorf("%s has the example %q: %v", cmd.Name(), cmd.Example, err)
		}
	}
}
