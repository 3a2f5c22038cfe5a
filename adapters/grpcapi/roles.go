package grpcapi

import (
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1alpha"

	"github.com/fraudd/fraudd/adapters/grpcapi/frauddv1"
	"github.com/fraudd/fraudd/adapters/grpcapi/inferencev2"
	"github.com/fraudd/fraudd/core/access"
)

// roles holds the one that each method needs, by its full name. A method that has none is refused.
var roles = map[string]access.Role{
	frauddv1.FraudService_Score_FullMethodName:                                   access.Decide,
	frauddv1.FraudService_ScoreStream_FullMethodName:                             access.Decide,
	frauddv1.FraudService_Decide_FullMethodName:                                  access.Decide,
	frauddv1.FraudService_GetDecision_FullMethodName:                             access.Read,
	frauddv1.FraudService_ListDecisions_FullMethodName:                           access.Read,
	frauddv1.FraudService_ListReviews_FullMethodName:                             access.Read,
	frauddv1.FraudService_Label_FullMethodName:                                   access.Label,
	frauddv1.FraudService_Reload_FullMethodName:                                  access.Admin,
	grpc_health_v1.Health_Check_FullMethodName:                                   access.Anyone,
	grpc_health_v1.Health_List_FullMethodName:                                    access.Anyone,
	grpc_health_v1.Health_Watch_FullMethodName:                                   access.Anyone,
	grpc_reflection_v1.ServerReflection_ServerReflectionInfo_FullMethodName:      access.AnyKey,
	grpc_reflection_v1alpha.ServerReflection_ServerReflectionInfo_FullMethodName: access.AnyKey,
	inferencev2.GRPCInferenceService_ServerLive_FullMethodName:                   access.Anyone,
	inferencev2.GRPCInferenceService_ServerReady_FullMethodName:                  access.Anyone,
	inferencev2.GRPCInferenceService_ModelReady_FullMethodName:                   access.Anyone,
	inferencev2.GRPCInferenceService_ServerMetadata_FullMethodName:               access.Decide,
	inferencev2.GRPCInferenceService_ModelMetadata_FullMethodName:                access.Decide,
	inferencev2.GRPCInferenceService_ModelInfer_FullMethodName:                   access.Decide,

	"other": access.AnyKey,
}
