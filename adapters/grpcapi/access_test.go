package grpcapi_test

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	health "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/fraudd/fraudd/adapters/grpcapi"
	"github.com/fraudd/fraudd/adapters/grpcapi/frauddv1"
	"github.com/fraudd/fraudd/core/access"
	"github.com/fraudd/fraudd/core/fuzztest"
	"github.com/fraudd/fraudd/core/scoring/scoringtest"
)

// guarded returns a server with a key for each role, and the contexts that carry those.
func guarded(t testing.TB, rules access.Rules) (*grpcapi.Server, map[access.Role]context.Context) {
	scorers, _ := scoringtest.Service()
	service, _ := decidingWith(t, scorers)
	as := map[access.Role]context.Context{}
	for _, role := range []access.Role{access.AnyKey, access.Decide, access.Label, access.Read, access.Admin} {
		key, secret := access.NewKey(string(role), []access.Role{role})
		rules.Keys, as[role] = append(rules.Keys, key), metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+secret)
	}
	server := grpcapi.New(service, hclog.NewNullLogger())
	server.Gate.Enforce(rules)
	server.Reload = func() error { return errors.New("a mistake") }
	return server, as
}

// try sends any bytes as a method's one message, and returns how its first reply went.
func try(ctx context.Context, conn *grpc.ClientConn, method string, message []byte) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, method)
	if err != nil {
		return err
	}
	var raw emptypb.Empty
	raw.ProtoReflect().SetUnknown(message)
	_ = stream.SendMsg(&raw) // the reply has the error
	return stream.RecvMsg(new(emptypb.Empty))
}

func TestEveryMethodWithEveryKey(t *testing.T) {
	server, as := guarded(t, access.Rules{})
	methods := server.Methods()
	methods["/no.Such/Method"] = access.AnyKey
	server.Registrar().RegisterService(&grpc.ServiceDesc{ServiceName: "forgotten", Methods: []grpc.MethodDesc{{MethodName: "Method"}}}, nil)
	conn := connect(t, server)
	for method, needed := range methods {
		if needed == "none" || needed == access.Anyone && !regexp.MustCompile(`^/grpc.health|(Live|Ready)$`).MatchString(method) {
			t.Errorf("%s has no role, and is no probe", method)
		}
		check := func(ctx context.Context, who string, refusal codes.Code) {
			err := try(ctx, conn, method, nil)
			got := status.Code(err)
			if got != codes.Unauthenticated && got != codes.PermissionDenied {
				got = codes.OK
			}
			if needed == access.Anyone {
				refusal = codes.OK
			}
			if got != refusal {
				t.Errorf("%s with %s: got %v", method, who, err)
			}
		}
		check(t.Context(), "no key", codes.Unauthenticated)
		check(metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer wrong"), "a wrong key", codes.Unauthenticated)
		for role, ctx := range as {
			if role == needed || role == access.Admin || needed == access.AnyKey {
				check(ctx, string(role), codes.OK)
			} else {
				check(ctx, string(role), codes.PermissionDenied)
			}
		}
	}
	if err := try(as[access.Admin], conn, "/forgotten/Method", nil); status.Code(err) != codes.PermissionDenied {
		t.Errorf("a method with no role: %v", err)
	}
}

var oneRow = &streamRequest{Header: &streamHeader{NumberColumns: []string{"risk"}}, Numbers: packed(0)}

func TestAStreamEndsWithItsKey(t *testing.T) {
	server, as := guarded(t, access.Rules{})
	client := frauddv1.NewFraudServiceClient(connect(t, server))
	revoked, kept := must(client.ScoreStream(as[access.Decide])), must(client.ScoreStream(as[access.Admin]))
	exchange := func(stream frauddv1.FraudService_ScoreStreamClient) {
		if err := stream.Send(oneRow); err != nil {
			t.Fatal(err)
		}
		must(stream.Recv())
	}
	exchange(revoked)
	exchange(kept)
	server.Gate.Enforce(access.Rules{Keys: slices.DeleteFunc(slices.Clone(server.Gate.Rules().Keys), func(k access.Key) bool { return k.Name == "decide" })})
	if _, err := revoked.Recv(); status.Code(err) != codes.Unauthenticated {
		t.Errorf("got %v", err)
	}
	exchange(kept)
}

func TestOverloadShedsOnlyWork(t *testing.T) {
	server, as := guarded(t, access.Rules{MaxInFlight: 1})
	conn, ticket := connect(t, server), server.Gate.Ticket()
	if err := ticket.Begin(); err != nil {
		t.Fatal(err)
	}
	for method, role := range server.Methods() {
		if err := try(as[access.Admin], conn, method, nil); (status.Code(err) == codes.Unavailable) != role.Works() {
			t.Errorf("%s: got %v", method, err)
		}
	}
	var trailer metadata.MD
	ctx := metadata.AppendToOutgoingContext(as[access.Decide], "x-request-id", "order-7")
	_, err := frauddv1.NewFraudServiceClient(conn).Decide(ctx, &frauddv1.DecideRequest{}, grpc.Trailer(&trailer))
	if details := status.Convert(err).Details(); len(details) != 1 || details[0].(*frauddv1.Failure).Decision != "review" ||
		!slices.Equal(trailer["grpc-retry-pushback-ms"], []string{"1000"}) || !slices.Equal(trailer["x-request-id"], []string{"order-7"}) {
		t.Errorf("a shed payment got %v, %v and %v", err, details, trailer)
	}
}

func TestMessagesPastALimit(t *testing.T) {
	server, as := guarded(t, access.Rules{})
	conn := connect(t, server)
	sized := func(size int) []byte {
		return must(proto.Marshal(&frauddv1.ScoreRequest{Scorer: strings.Repeat("x", size)}))
	}
	deep := structpb.NewNullValue()
	for range 20 {
		deep = structpb.NewListValue(&structpb.ListValue{Values: []*structpb.Value{deep}})
	}
	expect := func(method string, message []byte, code codes.Code, text string) {
		t.Helper()
		if err := try(as[access.Admin], conn, method, message); status.Code(err) != code || !strings.Contains(err.Error(), text) {
			t.Errorf("%d bytes to %s: got %.200v, want %v: %s", len(message), method, err, code, text)
		}
	}
	const score = frauddv1.FraudService_Score_FullMethodName
	expect(score, sized(17<<20), codes.ResourceExhausted, "may have 16 MiB")
	expect(health.Health_Check_FullMethodName, sized(1<<20), codes.ResourceExhausted, "may have 16 KiB")
	expect(score, must(proto.Marshal(&frauddv1.ScoreRequest{Features: map[string]*structpb.Value{"risk": deep}})), codes.InvalidArgument, "depth")
	expect(score, bytes.Repeat([]byte{3<<3 | 2, 0}, 4<<20), codes.ResourceExhausted, "so many values") // empty rows
	expect(score, sized(2<<20), codes.InvalidArgument, "scorer")
	expect(frauddv1.FraudService_Reload_FullMethodName, nil, codes.FailedPrecondition, "a mistake")
	if all := server.Gate.Ticket(); all.Reserve(access.MaxBytes) != nil {
		t.Fatal("some memory was not given back")
	}
	expect(score, sized(2<<20), codes.Unavailable, "large requests")
	expect(score, sized(1000), codes.InvalidArgument, "scorer")
}

func TestAReplyHoldsMemoryUntilItIsSent(t *testing.T) {
	server, as := guarded(t, access.Rules{})
	ended := make(chan struct{}, 1)
	server.Observe = func(string, int, time.Duration) { ended <- struct{}{} }
	conn := connect(t, server)
	allFree := func() bool {
		all := server.Gate.Ticket()
		defer all.Close()
		return all.Reserve(access.MaxBytes) == nil
	}
	request := &frauddv1.ScoreRequest{Columns: []string{"risk"}, Rows: slices.Repeat([]*structpb.ListValue{must(structpb.NewList([]any{1}))}, 50_000)}
	for _, finish := range []func(grpc.ClientStream) error{
		func(s grpc.ClientStream) error { return s.RecvMsg(new(frauddv1.ScoreResponse)) },
		func(grpc.ClientStream) error { return conn.Close() },
	} {
		stream := must(conn.NewStream(as[access.Decide], &grpc.StreamDesc{}, frauddv1.FraudService_Score_FullMethodName))
		_ = stream.SendMsg(request) // the reply has the error
		if <-ended; allFree() {
			t.Error("a reply that is not read holds no memory")
		}
		if err := finish(stream); err != nil {
			t.Fatal(err)
		}
		for deadline := time.Now().Add(10 * time.Second); !allFree(); runtime.GC() {
			if time.Now().After(deadline) {
				t.Fatal("its memory was not given back")
			}
		}
	}
}

func TestConnectionsPastTheLimitAreRefused(t *testing.T) {
	server, _ := guarded(t, access.Rules{MaxConnections: 1})
	first := connect(t, server)
	var header metadata.MD
	must(health.NewHealthClient(first).Check(t.Context(), &health.HealthCheckRequest{}, grpc.Header(&header)))
	if len(header["x-request-id"]) != 1 {
		t.Errorf("the header is %v", header)
	}
	second := must(grpc.NewClient(first.Target(), grpc.WithTransportCredentials(insecure.NewCredentials())))
	defer second.Close()
	if _, err := health.NewHealthClient(second).Check(t.Context(), &health.HealthCheckRequest{}); status.Code(err) != codes.Unavailable {
		t.Errorf("got %v", err)
	}
	first.Close()
	must(health.NewHealthClient(second).Check(t.Context(), &health.HealthCheckRequest{}, grpc.WaitForReady(true)))
}

// neverRead asks for more replies than a stream's window holds.
func neverRead(ctx context.Context, t *testing.T, conn *grpc.ClientConn) {
	stream := must(frauddv1.NewFraudServiceClient(conn).ScoreStream(ctx))
	for range 4 {
		if err := stream.Send(&streamRequest{Header: oneRow.Header, Numbers: make([]byte, 4*20_000)}); err != nil {
			t.Fatal(err)
		}
	}
	must(stream.Header())
}

func TestAStreamThatIsNotReadTimesOut(t *testing.T) {
	server, as := guarded(t, access.Rules{})
	ended := make(chan int, 1)
	server.Observe = func(_ string, code int, _ time.Duration) { ended <- code }
	server.SetPatience(300 * time.Millisecond)
	neverRead(as[access.Decide], t, connect(t, server))
	if code := codes.Code(<-ended); code != codes.DeadlineExceeded {
		t.Errorf("got %v", code)
	}
}

func TestACallWithNoRequestTimesOut(t *testing.T) {
	server, as := guarded(t, access.Rules{})
	ended := make(chan int, 1)
	server.Observe = func(_ string, code int, _ time.Duration) { ended <- code }
	server.SetPatience(100 * time.Millisecond)
	stream := must(connect(t, server).NewStream(as[access.Decide], &grpc.StreamDesc{ClientStreams: true}, frauddv1.FraudService_Score_FullMethodName))
	if err, code := stream.RecvMsg(new(emptypb.Empty)), codes.Code(<-ended); status.Code(err) != codes.DeadlineExceeded || code != codes.DeadlineExceeded {
		t.Errorf("the client got %v, and the server %v", err, code)
	}
}

func TestIdleClientsDoNotHoldUpTheShutdown(t *testing.T) {
	server, as := guarded(t, access.Rules{})
	conn := connect(t, server)
	neverRead(as[access.Decide], t, conn)
	watch := must(health.NewHealthClient(conn).Watch(t.Context(), &health.HealthCheckRequest{}))
	must(watch.Recv())
	server.Gate.Drain()
	if got := must(watch.Recv()).Status; got != health.HealthCheckResponse_NOT_SERVING {
		t.Errorf("while it drains it is %v", got)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	if server.Shutdown(ctx); ctx.Err() != nil {
		t.Error("it took all of its time")
	}
}

// FuzzMessages sends any bytes to any method.
func FuzzMessages(f *testing.F) {
	server, as := guarded(f, access.Rules{})
	conn, methods := connect(f, server), slices.Sorted(maps.Keys(server.Methods()))
	for i := range methods {
		for _, message := range []proto.Message{
			oneRow,
			&frauddv1.ScoreRequest{Columns: []string{"risk", "country"}, Rows: []*structpb.ListValue{must(structpb.NewList([]any{1, "DE"}))}, Explain: true},
			&frauddv1.DecideRequest{Id: "p", Account: "a", Amount: new(1.0), Time: "2025-03-01", Features: map[string]float32{"risk": 0}},
			&frauddv1.LabelRequest{Labels: []*frauddv1.Label{{Id: "p", Label: "review"}}},
			&frauddv1.ListDecisionsRequest{Account: "a", Limit: 1, Cursor: "x"},
			&frauddv1.ListReviewsRequest{Merchant: "m", MinAmount: 1, Limit: 1},
		} {
			f.Add(uint8(i), must(proto.Marshal(message)))
		}
	}
	f.Fuzz(func(t *testing.T, index uint8, message []byte) {
		const storeRoom = 64 << 20 // for a table in memory, which may come at any time
		fuzztest.Budget(t, storeRoom+1000*len(message))
		method := methods[int(index)%len(methods)]
		if err := try(as[access.Admin], conn, method, message); status.Code(err) == codes.Internal || status.Code(err) == codes.Unavailable {
			t.Errorf("%s gave %v", method, err)
		}
	})
}
