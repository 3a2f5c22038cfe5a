package grpcapi

import (
	"errors"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/fraudd/fraudd/adapters/grpcapi/frauddv1"
	"github.com/fraudd/fraudd/core/access"
	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
)

func statusOf(err error) error {
	failure, failed := errors.AsType[*scoring.Failure](err)
	code := codes.InvalidArgument
	switch {
	case failed || errors.Is(err, deciding.ErrUnavailable) || errors.Is(err, access.ErrOverloaded) || errors.Is(err, access.ErrStopping):
		code = codes.Unavailable
	case errors.Is(err, access.ErrUnknown):
		code = codes.Unauthenticated
	case errors.Is(err, access.ErrForbidden):
		code = codes.PermissionDenied
	case errors.Is(err, scoring.ErrTooLarge):
		code = codes.ResourceExhausted
	case errors.Is(err, deciding.ErrConflict):
		code = codes.AlreadyExists
	case errors.Is(err, deciding.ErrNotFound):
		code = codes.NotFound
	}
	plain := status.New(code, messageOf(err))
	if !failed {
		return plain.Err()
	}
	detailed, err := plain.WithDetails(&frauddv1.Failure{Decision: string(failure.Decision), Degraded: failure.Degraded})
	if err != nil {
		return err
	}
	return detailed.Err()
}

func messageOf(err error) string { return strings.ToValidUTF8(fraud.HideCards(err.Error()), "\ufffd") }
