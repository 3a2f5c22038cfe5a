package wire_test

import (
	"strings"
	"testing"

	"google.golang.org/grpc"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire/pluginv1"
)

// foreignAugmenter answers every order with one piece, so many times.
type foreignAugmenter struct {
	pluginv1.UnimplementedPluginServiceServer
	piece *pluginv1.Rows
	times int
}

func (f *foreignAugmenter) Augment(stream pluginv1.PluginService_AugmentServer) error {
	for range f.times {
		if err := stream.Send(&pluginv1.AugmentResponse{Part: &pluginv1.AugmentResponse_Rows{Rows: f.piece}}); err != nil {
			return err
		}
	}
	return nil
}

func TestTheHostRefusesUnusableNewRows(t *testing.T) {
	zero := &pluginv1.Rows{Count: 1, Numbers: make([]byte, 4)}
	for want, plugin := range map[string]*foreignAugmenter{
		"it made 1 rows":       {piece: zero, times: 1},
		"it made 3 rows":       {piece: zero, times: 1 << 30},
		`"x" is +Inf`:          {piece: &pluginv1.Rows{Count: 1, Numbers: []byte{0, 0, 0x80, 0x7f}}, times: 2},
		"8 bytes and 0 texts ": {piece: &pluginv1.Rows{Count: 1, Numbers: make([]byte, 8)}, times: 2},
	} {
		s := grpc.NewServer()
		pluginv1.RegisterPluginServiceServer(s, plugin)
		_, err := connect(t, s).Augment(t.Context(), fraud.Order{Columns: []string{"x"}, Count: 2}, nil)
		if err == nil || !strings.Contains(err.Error(), "unusable: "+want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
