package sdk_test

import (
	"bufio"
	"errors"
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/plugins/sdk/sdktest"
	"github.com/fraudd/fraudd/plugins/sdk/wire"
)

func TestMain(m *testing.M) {
	if flag.Parse(); flag.Arg(0) == "example" {
		Example()
	}
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheExampleKeepsTheContract(t *testing.T) {
	sdktest.Run(t, func() sdk.Scorer { return &limit{Max: 500} })
}

// This is the start and the stop that the protocol describes, done by hand.
func TestTheExampleServesUntilItsInputEnds(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "example")
	cmd.Env = []string{"PLUGIN_FOR=fraudd", "PLUGIN_UNIX_SOCKET_DIR=."}
	cmd.Path, _ = os.Executable()
	t.Chdir(t.TempDir()) // a relative path is short enough for a socket anywhere
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	check(t, errors.Join(inErr, outErr, cmd.Start()))

	handshake, err := bufio.NewReader(stdout).ReadString('\n')
	check(t, err)
	socket, ok := strings.CutPrefix(strings.TrimSuffix(handshake, "|grpc|\n"), "1|1|unix|")
	if !ok {
		t.Fatalf("the handshake is %q", handshake)
	}
	conn, err := grpc.NewClient("unix:"+socket, grpc.WithTransportCredentials(insecure.NewCredentials()))
	check(t, err)
	defer conn.Close()

	client := wire.NewClient(conn)
	about, err := client.Describe(t.Context())
	check(t, err)
	if about.Name != "limit" || about.Version != "0.1.0" || about.Trains || string(about.Defaults) != `{"max":500}` {
		t.Errorf("it describes itself as %+v", about)
	}
	_, err = client.Configure(t.Context(), []byte(`{"max": 200}`))
	check(t, err)
	scorer, err := client.Load(t.Context(), nil, wire.Description{MaxStreams: 1}, time.Minute)
	check(t, err)
	defer scorer.Close()
	out := fraud.NewScores(2, 2)
	check(t, scorer.Score(t.Context(), fraud.Rows{N: 2, Width: 1, Numbers: []float32{50, 900}}, out))
	if out.Fraud(0) != 0.25 || out.Fraud(1) != 1 {
		t.Errorf("the scores are %v", out.P)
	}

	check(t, errors.Join(stdin.Close(), cmd.Wait()))
}

func TestAPluginRunByHandSaysWhatItIs(t *testing.T) {
	said, err := exec.Command(os.Args[0], "example").CombinedOutput()
	if err == nil || !strings.Contains(string(said), "limit 0.1.0 is a plugin") {
		t.Errorf("it said %q and gave %v", said, err)
	}
}
