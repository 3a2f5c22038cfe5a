package python

import (
	"flag"
	"os"
	"os/exec"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/fraudd/fraudd/plugins/sdk/wire/pluginv1"
)

var update = flag.Bool("update", false, "write the descriptor again")

func TestDescriptorIsCurrent(t *testing.T) {
	const path = "fraudd_sdk/plugin.binpb"
	want := protodesc.ToFileDescriptorProto(new(pluginv1.Rows).ProtoReflect().Descriptor().ParentFile())
	if *update {
		packed, err := proto.MarshalOptions{Deterministic: true}.Marshal(want)
		if err == nil {
			err = os.WriteFile(path, packed, 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	packed, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if got := new(descriptorpb.FileDescriptorProto); proto.Unmarshal(packed, got) != nil || !proto.Equal(got, want) {
		t.Errorf("%s is not plugin.proto as it is now; run go generate ./plugins/sdk/python", path)
	}
}

func TestUnitTestsPass(t *testing.T) {
	python := os.Getenv("FRAUDD_PYTHON")
	if python == "" {
		t.Skip("FRAUDD_PYTHON is not set")
	}
	if out, err := exec.CommandContext(t.Context(), python, "-B", "-m", "unittest").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
