package grpcapi

import (
	"google.golang.org/grpc"

	"github.com/fraudd/fraudd/core/access"
	"github.com/fraudd/fraudd/core/deciding"
)

// registerInference serves the Open Inference Protocol, and returns the role that each of its methods needs.
func registerInference(grpc.ServiceRegistrar, *deciding.Service) map[string]access.Role { return nil }
