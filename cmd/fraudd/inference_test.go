package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// FRAUDD_TRITON_PYTHON names an interpreter that has the packages of .ci/tritonclient.yml.
func TestTritonsClientGetsTheSameAnswers(t *testing.T) {
	t.Parallel()
	interpreter := setting(t, "FRAUDD_TRITON_PYTHON")
	starter, withText := serve(t, t.TempDir()), serve(t, trained(t), "-c", "m/fraudd.hcl")
	runIn(t, ".", interpreter, "testdata/triton.py", starter.HTTP, starter.GRPC, "ensemble")
	runIn(t, ".", interpreter, "testdata/triton.py", withText.HTTP, withText.GRPC, "kestrel")

	example := regexp.MustCompile("(?s)```python\n(.*?)```").FindSubmatch(must(os.ReadFile("../../docs/inference.md")))[1]
	for module, address := range map[string]string{"tritonclient.http": starter.HTTP, "tritonclient.grpc": starter.GRPC} {
		script := strings.NewReplacer("tritonclient.http", module, "127.0.0.1:8410", address).Replace(string(example))
		if got := string(runIn(t, ".", interpreter, "-c", script)); !strings.HasSuffix(got, " [b'legitimate' b'fraudulent']\n") {
			t.Errorf("with %s, the manual's example printed %s", module, got)
		}
	}
}
