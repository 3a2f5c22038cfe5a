package modeldir_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/adapters/modeldir"
)

func TestCheckLeavesNoTraceAndGuardsExistingFiles(t *testing.T) {
	root := t.TempDir()
	dir := filepath.Join(root, "a", "b")
	if err := modeldir.Check(dir, []string{"model"}, false); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(root); len(left) > 0 {
		t.Errorf("Check left %v", left)
	}
	if err := modeldir.Save(dir, []modeldir.File{{Name: "model", Data: []byte("old")}}); err != nil {
		t.Fatal(err)
	}
	if err := modeldir.Check(dir, []string{"model"}, false); err == nil || !strings.Contains(err.Error(), "--force") {
		t.Errorf("over an existing model: %v", err)
	}
	if err := modeldir.Check(dir, []string{"model"}, true); err != nil {
		t.Errorf("with leave to replace it: %v", err)
	}
	if err := modeldir.Check(filepath.Join(dir, "model"), nil, true); err == nil || !strings.Contains(err.Error(), "not a directory") {
		t.Errorf("into a file: %v", err)
	}
}

func TestAFailedSaveChangesNothing(t *testing.T) {
	dir := t.TempDir()
	if err := modeldir.Save(dir, []modeldir.File{{Name: "model", Data: []byte("old")}}); err != nil {
		t.Fatal(err)
	}
	err := modeldir.Save(dir, []modeldir.File{{Name: "model", Data: []byte("new")}, {Name: strings.Repeat("long", 100)}})
	kept, _ := os.ReadFile(filepath.Join(dir, "model"))
	if files, _ := os.ReadDir(dir); err == nil || string(kept) != "old" || len(files) != 1 {
		t.Errorf("after %v the model is %q, among %v", err, kept, files)
	}
}
