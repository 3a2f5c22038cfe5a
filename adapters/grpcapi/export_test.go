package grpcapi

import (
	"time"

	"google.golang.org/grpc"

	"github.com/fraudd/fraudd/core/access"
)

// Methods returns the role of each registered method, by its full name.
func (s *Server) Methods() map[string]access.Role {
	methods := map[string]access.Role{}
	for service, info := range s.grpc.GetServiceInfo() {
		for _, method := range info.Methods {
			name := "/" + service + "/" + method.Name
			role, ok := roles[name]
			if methods[name] = role; !ok {
				methods[name] = "none"
			}
		}
	}
	return methods
}

func (s *Server) Registrar() grpc.ServiceRegistrar { return registrar{s.grpc, s} }

func (s *Server) SetPatience(patience time.Duration) { s.patience = patience }
