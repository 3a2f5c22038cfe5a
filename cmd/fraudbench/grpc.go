package main

import (
	"context"
	"fmt"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/fraudd/fraudd/adapters/grpcapi/frauddv1"
)

func (l *lab) grpc(ctx context.Context, s *subject) error {
	// The peer serves the same messages, which it builds from this description.
	description, err := proto.Marshal(protodesc.ToFileDescriptorProto(new(frauddv1.ScoreRequest).ProtoReflect().Descriptor().ParentFile()))
	if err != nil {
		return err
	}
	if err := os.WriteFile(l.path("api.binpb"), description, 0o600); err != nil {
		return err
	}
	requests := make([]*frauddv1.ScoreRequest, distinctRequests)
	for i := range requests {
		requests[i] = &frauddv1.ScoreRequest{Features: make(map[string]*structpb.Value)}
		for name, x := range s.features(i) {
			requests[i].Features[name] = structpb.NewNumberValue(float64(x))
		}
	}
	dial := func(address string) (client, error) {
		conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
		return grpcClient{ClientConn: conn, requests: requests}, err
	}
	return l.compareServers(ctx, "gRPC `Score`", dial, l.serve("--grpc"), "Python gRPC with ONNX Runtime", l.servePeer("grpc_server.py"))
}

type grpcClient struct {
	*grpc.ClientConn
	requests []*frauddv1.ScoreRequest
}

func (c grpcClient) call(ctx context.Context, request int) error {
	reply, err := frauddv1.NewFraudServiceClient(c).Score(ctx, c.requests[request%len(c.requests)])
	if err == nil && len(reply.GetResults()) != 1 {
		return fmt.Errorf("the server answered %v", reply)
	}
	return err
}
