package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/fraudd/fraudd/adapters/grpcapi/frauddv1"
	"github.com/fraudd/fraudd/core/feature"
)

type daemon struct {
	*exec.Cmd
	HTTP, GRPC string
	client     *http.Client
	// log is whole, and safe to read, once the daemon has ended.
	log     strings.Builder
	logging sync.WaitGroup
}

// serve starts a daemon on free ports, with a state folder of its own unless args name one.
// If it still runs at the test's end, it must then exit cleanly.
func serve(t *testing.T, dir string, args ...string) *daemon {
	t.Helper()
	d := &daemon{Cmd: exec.Command("fraudd", append([]string{"serve", "--http", "127.0.0.1:0", "--grpc", "127.0.0.1:0"}, args...)...)}
	d.Dir, d.Env = dir, append(os.Environ(), "FRAUDD_LOG_FORMAT=json", "XDG_STATE_HOME="+t.TempDir())
	d.client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}
	pipe, stderr, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	d.Stderr = stderr
	if err := cmp.Or(d.Start(), stderr.Close()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if d.ProcessState == nil {
			d.stop(t, syscall.SIGTERM)
		}
	})
	for lines := bufio.NewScanner(io.TeeReader(pipe, &d.log)); lines.Scan(); {
		var line struct{ HTTP, GRPC string }
		if json.Unmarshal(lines.Bytes(), &line) == nil && line.HTTP != "" {
			d.HTTP, d.GRPC = line.HTTP, line.GRPC
			d.logging.Go(func() {
				defer pipe.Close()
				_, _ = io.Copy(&d.log, pipe)
			})
			return d
		}
	}
	t.Fatalf("the daemon never became ready:\n%s", &d.log)
	return nil
}

// stop signals the daemon and waits for its end, which must be clean unless it was killed.
func (d *daemon) stop(t *testing.T, signal syscall.Signal) {
	t.Helper()
	err := cmp.Or(d.Process.Signal(signal), d.Wait())
	d.client.CloseIdleConnections()
	if d.logging.Wait(); err != nil && signal != syscall.SIGKILL {
		t.Errorf("the daemon did not stop cleanly: %v\n%s", err, &d.log)
	}
}

type reply struct {
	Score    *float32
	Decision string
	Stage    string
	Missing  []string
	Degraded []string
	Reasons  []reason
	Results  []reply
}

type reason struct{ Input, Rule, When, Branch string }

func (d *daemon) post(t *testing.T, body string) (int, reply) {
	t.Helper()
	response := must(http.Post("http://"+d.HTTP+"/v1/score", "application/json", strings.NewReader(body)))
	defer response.Body.Close()
	text := must(io.ReadAll(response.Body))
	var r reply
	if err := json.Unmarshal(text, &r); err != nil || response.StatusCode == http.StatusBadRequest {
		t.Fatalf("got %s, %v", text, err)
	}
	return response.StatusCode, r
}

func (d *daemon) children(t *testing.T) []int {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux lists processes in /proc")
	}
	var pids []int
	for _, path := range must(filepath.Glob("/proc/[0-9]*/status")) {
		if status, _ := os.ReadFile(path); bytes.Contains(status, fmt.Appendf(nil, "\nPPid:\t%d\n", d.Process.Pid)) {
			pids = append(pids, must(strconv.Atoi(filepath.Base(filepath.Dir(path)))))
		}
	}
	return pids
}

func readmeRequest(t *testing.T) string {
	t.Helper()
	match := regexp.MustCompile(`(?s)curl [^']*/v1/score.*?-d '(.*?)'`).FindSubmatch(must(os.ReadFile("../../README.md")))
	if match == nil {
		t.Fatal("the README has no request")
	}
	return string(match[1])
}

func TestTheStarterAnswersWithNoFiles(t *testing.T) {
	d := serve(t, t.TempDir())
	for request, want := range map[string]string{
		readmeRequest(t): "legitimate",
		`{"scorer": "kestrel", "features": {"amount_vs_avg": 1.2, "hour_sin": -0.5, "hour_cos": -0.866, "day_sin": 0.975, "day_cos": -0.223,
			"location_delta": 0.1, "velocity_1h": 0.1, "velocity_24h": 0.1, "merchant_risk": 0.05, "international": 0, "card_present": 1,
			"device_match": 1, "account_age_norm": 0.1, "prev_fraud_score": 0}}`: "legitimate",
		`{"features": {"amount_ratio": 8, "hour": 3, "day_of_week": 5, "location_delta": 9, "count_1h": 6, "count_24h": 12, "merchant_risk": 0.8,
			"international": true, "card_present": false, "device_match": false, "account_age_days": 40, "prev_fraud_score": 0}}`: "fraudulent",
	} {
		if status, got := d.post(t, request); status != http.StatusOK || got.Decision != want || (got.Stage == "kestrel") != (want == "legitimate") || got.Missing != nil {
			t.Errorf("%s\ngot %d %+v, want %s", request, status, got, want)
		}
	}
}

func TestTheStarterIsTheCardsNetwork(t *testing.T) {
	model := must(starterModel("kestrel"))
	size := len(must(starters.ReadFile("starter/kestrel.safetensors")))
	if inputs := model.Layout().Numbers; !slices.Equal(inputs, feature.Card()) || len(inputs) != 14 || model.Parameters != 1059 || size > 8300 {
		t.Errorf("%d parameters in %d bytes, with the inputs %q", model.Parameters, size, inputs)
	}
}

func TestALoneKilledPluginNeverClearsAPaymentAndComesBack(t *testing.T) {
	const request = `{"features": {"risk": -2, "amount": 20, "channel": "shop"}}`
	d := serve(t, trained(t), "-c", "m/fraudd.hcl")
	plugins := d.children(t)
	if len(plugins) != 1 {
		t.Fatalf("the daemon has the children %v, want one plugin", plugins)
	}
	// Frozen first, so that a request is sure to be in its hands when it dies.
	freeze(t, plugins[0])
	time.AfterFunc(300*time.Millisecond, func() { _ = syscall.Kill(plugins[0], syscall.SIGKILL) })
	status, got := d.post(t, request)
	if status != http.StatusServiceUnavailable || got.Decision != "review" || got.Score != nil || !slices.Equal(got.Degraded, []string{"kestrel"}) {
		t.Errorf("got %d %+v", status, got)
	}
	for deadline := time.Now().Add(30 * time.Second); status != http.StatusOK; time.Sleep(10 * time.Millisecond) {
		if status, got = d.post(t, request); time.Now().After(deadline) {
			t.Fatalf("still %d %+v", status, got)
		}
	}
}

// sameEverywhere sends rows through all three interfaces, and expects the same bits.
// The table has a header, and numbers or plain words.
func sameEverywhere(t *testing.T, dir, path string, table [][]string) {
	t.Helper()
	var request struct {
		Columns []string            `json:"columns"`
		Rows    [][]json.RawMessage `json:"rows"`
	}
	request.Columns = table[0]
	for _, record := range table[1:] {
		var row []json.RawMessage
		for _, field := range record {
			if !json.Valid([]byte(field)) {
				field = strconv.Quote(field)
			}
			row = append(row, json.RawMessage(field))
		}
		request.Rows = append(request.Rows, row)
	}
	body := must(json.Marshal(request))

	d := serve(t, dir, "-c", "m/fraudd.hcl")
	_, overHTTP := d.post(t, string(body))
	conn := must(grpc.NewClient(d.GRPC, grpc.WithTransportCredentials(insecure.NewCredentials())))
	defer conn.Close()
	var call frauddv1.ScoreRequest
	if err := protojson.Unmarshal(body, &call); err != nil {
		t.Fatal(err)
	}
	overGRPC := must(frauddv1.NewFraudServiceClient(conn).Score(t.Context(), &call)).GetResults()
	fromFile := records(fraudd(t, dir, "score", path, "-c", "m/fraudd.hcl"))[1:]
	if n := len(request.Rows); len(fromFile) != n || len(overHTTP.Results) != n || len(overGRPC) != n {
		t.Fatalf("%d rows gave %d, %d and %d scores", n, len(fromFile), len(overHTTP.Results), len(overGRPC))
	}
	for i, record := range fromFile {
		score, decision := float32(must(strconv.ParseFloat(record[0], 32))), record[1]
		h, g := overHTTP.Results[i], overGRPC[i]
		if *h.Score != score || g.GetScore() != score || h.Decision != decision || g.GetDecision() != decision {
			t.Fatalf("row %d: %v from the file, %v %s over HTTP, %v over gRPC", i+1, record, *h.Score, h.Decision, g)
		}
	}

	features := make(map[string]json.RawMessage)
	for j, column := range request.Columns {
		features[column] = request.Rows[7][j]
	}
	single := bytes.Join([][]byte{[]byte(`{"features":`), must(json.Marshal(features)), []byte("}")}, nil)
	if _, alone := d.post(t, string(single)); *alone.Score != *overHTTP.Results[7].Score {
		t.Errorf("a row scores %v alone and %v in a batch", *alone.Score, *overHTTP.Results[7].Score)
	}
}

func TestAllThreeInterfacesGiveTheSameScores(t *testing.T) {
	sameEverywhere(t, trained(t), "cards.csv", records([]byte(cards(1500, 1))))
}

func TestASecondDaemonIsToldAllThatItNeeds(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := serve(t, dir)
	said := refused(t, dir, "serve", "--http", strings.TrimPrefix(first.HTTP, "http://"), "--grpc", "127.0.0.1:0", "--state-dir", "second")
	mustMatch(t, said, "address already in use.*its own --http, --grpc and --state-dir")
}

// freeze returns once a process has stopped, which is some time after the signal.
func freeze(t *testing.T, pid int) {
	t.Helper()
	if err := syscall.Kill(pid, syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	eventually(t, "it has stopped", func() bool {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", pid))
		return !slices.ContainsFunc(threads, func(path string) bool {
			stat, err := os.ReadFile(path)
			return err == nil && !bytes.Contains(stat, []byte(") T "))
		})
	})
}
