package grpcapi_test

import (
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/go-hclog"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	health "google.golang.org/grpc/health/grpc_health_v1"
	reflection "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/testing/protocmp"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/fraudd/fraudd/adapters/grpcapi"
	"github.com/fraudd/fraudd/adapters/grpcapi/frauddv1"
	"github.com/fraudd/fraudd/adapters/pebblestore"
	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/scoring/scoringtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// decidingWith has scorers decide over a store of the test's own.
func decidingWith(t testing.TB, scorers *scoring.Service) (*deciding.Service, *pebblestore.Store) {
	t.Helper()
	store := must(pebblestore.Open("/state", pebblestore.Options{FS: vfs.NewMem()}))
	mask := fraud.NewMask(store.CardKey())
	judge := must(deciding.NewJudge(scorers, nil, feature.Library{Mask: mask}, nil))
	service := must(deciding.Open(t.Context(), judge, store, deciding.Options{Mask: mask, Warn: func(err error) { t.Error(err) }}))
	t.Cleanup(func() {
		if err := errors.Join(service.Close(), store.Close()); err != nil {
			t.Error(err)
		}
	})
	return service, store
}

func start(t *testing.T) (*grpc.ClientConn, *scoringtest.Sum) {
	t.Helper()
	scorers, scorer := scoringtest.Service()
	service, _ := decidingWith(t, scorers)
	return serve(t, service), scorer
}

func serve(t *testing.T, service *deciding.Service) *grpc.ClientConn {
	t.Helper()
	return connect(t, grpcapi.New(service, hclog.NewNullLogger()))
}

func connect(t testing.TB, server *grpcapi.Server) *grpc.ClientConn {
	t.Helper()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	served := make(chan error)
	go func() { served <- server.Serve(listener) }()
	conn := must(grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials())))
	t.Cleanup(func() {
		conn.Close()
		server.Shutdown(context.WithoutCancel(t.Context()))
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	return conn
}

func score(t *testing.T, conn *grpc.ClientConn, body string) (*frauddv1.ScoreResponse, error) {
	t.Helper()
	var request frauddv1.ScoreRequest
	if err := protojson.Unmarshal([]byte(body), &request); err != nil {
		t.Fatal(err)
	}
	return frauddv1.NewFraudServiceClient(conn).Score(t.Context(), &request)
}

func TestScore(t *testing.T) {
	conn, _ := start(t)
	const quarter = `"score":0.25,"probabilities":{"legitimate":0.75,"fraudulent":0.25},"stage":"sum",`
	for body, results := range map[string]string{
		`{"features":{"risk":0.25,"amount":false},"mode":"strict"}`: `{` + quarter + `"decision":"legitimate"}`,
		`{"columns":["risk","amount"],"rows":[[0,250],[0.25,null]]}`: `{` + quarter + `"decision":"review"},` +
			`{` + quarter + `"decision":"review","missing":["amount"]}`,
		`{"features":{"risk":-0.25,"amount":0,"country":"XX"},"explain":true}`: `{` + quarter + `"decision":"review","reasons":[` +
			`{"input":"country","value":"XX","effect":18.901388},{"input":"risk","value":-0.25,"effect":-1.0986123}]}`,
	} {
		var want frauddv1.ScoreResponse
		if err := protojson.Unmarshal([]byte(`{"results":[`+results+`]}`), &want); err != nil {
			t.Fatal(err)
		}
		got, err := score(t, conn, body)
		if diff := cmp.Diff(&want, got, protocmp.Transform()); err != nil || diff != "" {
			t.Error(body, err, diff)
		}
	}
}

func TestMistakesAreInvalidArguments(t *testing.T) {
	conn, _ := start(t)
	for body, want := range map[string]string{
		`{}`: "send features",
		`{"features":{"risk":1},"columns":["risk"]}`: "send features",
		`{"features":{"risk":"high"}}`:               `features: "risk" must be a number`,
		`{"features":{"risk":[1]}}`:                  "a single value",
		`{"features":{"risk":1},"scorer":"other"}`:   "the scorers are sum",
		`{"columns":["rsk"]}`:                        `did you mean "risk"?`,
		`{"columns":["risk"],"rows":[[1],[]]}`:       "rows[1]: 0 values for 1 columns",
	} {
		if _, err := score(t, conn, body); status.Code(err) != codes.InvalidArgument || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", body, err, want)
		}
	}
}

func TestAFailedScorerShowsInHealthAndReplies(t *testing.T) {
	conn, scorer := start(t)
	watch := must(health.NewHealthClient(conn).Watch(t.Context(), &health.HealthCheckRequest{Service: "fraudd.v1.FraudService"}))
	if got := must(watch.Recv()).GetStatus(); got != health.HealthCheckResponse_SERVING {
		t.Errorf("at first: %v", got)
	}
	if err := scorer.Close(); err != nil {
		t.Fatal(err)
	}
	if got := must(watch.Recv()).GetStatus(); got != health.HealthCheckResponse_NOT_SERVING {
		t.Errorf("after the failure: %v", got)
	}
	_, err := score(t, conn, `{"features":{"risk":0}}`)
	details := status.Convert(err).Details()
	if status.Code(err) != codes.Unavailable || len(details) != 1 ||
		!cmp.Equal(details[0], &frauddv1.Failure{Decision: "review", Degraded: []string{"sum"}}, protocmp.Transform()) {
		t.Errorf("got %v with %v", err, details)
	}
}

// timed says how long it was given.
type timed struct {
	*scoringtest.Sum
	given chan time.Duration
}

func (s timed) Score(ctx context.Context, rows fraud.Rows, out fraud.Scores) error {
	deadline, _ := ctx.Deadline()
	s.given <- time.Until(deadline)
	return s.Sum.Score(ctx, rows, out)
}

func TestScoringLeavesTimeToAnswerWithinTheCallersDeadline(t *testing.T) {
	scorers, sum := scoringtest.Service()
	port := timed{sum, make(chan time.Duration, 1)}
	scorers.Scorers[0] = scoring.NewScorer("sum", port, nil)
	service, _ := decidingWith(t, scorers)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Minute)
	defer cancel()
	request := &frauddv1.ScoreRequest{Features: map[string]*structpb.Value{"risk": structpb.NewNumberValue(0)}}
	must(frauddv1.NewFraudServiceClient(serve(t, service)).Score(ctx, request))
	if given := (<-port.given).Round(time.Minute); given != 90*time.Minute {
		t.Errorf("the scorer was given %v", given)
	}
}

func TestASilentConnectionDoesNotHoldUpShutdown(t *testing.T) {
	t.Parallel()
	scorers, _ := scoringtest.Service()
	service, _ := decidingWith(t, scorers)
	listener, server := must(net.Listen("tcp", "127.0.0.1:0")), grpcapi.New(service, hclog.NewNullLogger())
	go server.Serve(listener) //nolint:errcheck // the other tests check it
	silent := must(net.Dial("tcp", listener.Addr().String()))
	defer silent.Close()
	must(silent.Read(make([]byte, 1))) // the server's greeting
	impatience := time.AfterFunc(time.Minute, func() { silent.Close() })
	if server.Shutdown(t.Context()); !impatience.Stop() {
		t.Error("Shutdown waited for the client to leave")
	}
}

func TestReflectionListsTheService(t *testing.T) {
	conn, _ := start(t)
	stream := must(reflection.NewServerReflectionClient(conn).ServerReflectionInfo(t.Context()))
	if err := stream.Send(&reflection.ServerReflectionRequest{MessageRequest: &reflection.ServerReflectionRequest_ListServices{}}); err != nil {
		t.Fatal(err)
	}
	services := must(stream.Recv()).GetListServicesResponse().GetService()
	if !slices.ContainsFunc(services, func(s *reflection.ServiceResponse) bool { return s.GetName() == "fraudd.v1.FraudService" }) {
		t.Errorf("got %v", services)
	}
}
