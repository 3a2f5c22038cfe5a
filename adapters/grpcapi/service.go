package grpcapi

import (
	"context"
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/fraudd/fraudd/adapters/grpcapi/frauddv1"
)

type fraudService struct {
	frauddv1.UnimplementedFraudServiceServer
	*Server
}

func (s fraudService) Reload(_ context.Context, r *frauddv1.ReloadRequest) (*frauddv1.ReloadResponse, error) {
	if err := refuseUnknown("the request", r); err != nil {
		return nil, err
	} else if s.Server.Reload == nil {
		return nil, status.Error(codes.Unimplemented, "this server has no config to reload")
	} else if err := s.Server.Reload(); err != nil {
		return nil, status.Error(codes.FailedPrecondition, messageOf(err))
	}
	return &frauddv1.ReloadResponse{}, nil
}

// refuseUnknown keeps a newer client from believing that a field was heeded.
func refuseUnknown(what string, m proto.Message) error {
	if len(m.ProtoReflect().GetUnknown()) > 0 {
		return statusOf(errors.New(what + " has a field that this version of fraudd does not know"))
	}
	return nil
}
