package sdktest

import (
	"context"
	"net"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/ports/porttest"
)

// RunAugmenter is [Run] for an augmenter.
func RunAugmenter(t *testing.T, fresh func() sdk.Augmenter) {
	t.Helper()
	porttest.Run(t, porttest.AugmenterChecks(augmenterHost(fresh)))
}

type augmenterHost func() sdk.Augmenter

func (h augmenterHost) Augment(ctx context.Context, order fraud.Order, report func(fraud.Progress)) (fraud.Rows, error) {
	s, err := serve(ctx, func(ctx context.Context, listener net.Listener) error {
		return sdk.ServeAugmenterListener(ctx, listener, "test", "0", h())
	})
	if err != nil {
		return fraud.Rows{}, err
	}
	defer s.stop()
	return s.client.Augment(ctx, order, report)
}
