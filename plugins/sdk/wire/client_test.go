package wire_test

import (
	"context"
	"encoding/binary"
	"math"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire"
	"github.com/fraudd/fraudd/plugins/sdk/wire/pluginv1"
)

// foreign speaks the protocol by itself, as a plugin in another language does, and
// gives the answers that it is made with.
type foreign struct {
	pluginv1.UnimplementedPluginServiceServer
	defaults string
	layout   *pluginv1.Layout
	// scores answer every request. Without any, the stream ends.
	scores [][]byte
	fit    []*pluginv1.FitPart
}

func (f *foreign) client(t *testing.T) *wire.Client {
	t.Helper()
	s := grpc.NewServer()
	pluginv1.RegisterPluginServiceServer(s, f)
	return connect(t, s)
}

func (f *foreign) Describe(context.Context, *pluginv1.DescribeRequest) (*pluginv1.DescribeResponse, error) {
	return &pluginv1.DescribeResponse{DefaultsJson: f.defaults, Abilities: []pluginv1.Ability{pluginv1.Ability_ABILITY_SCORE, 99}}, nil
}

func (f *foreign) Load(stream pluginv1.PluginService_LoadServer) error {
	return stream.SendAndClose(&pluginv1.LoadResponse{Layout: f.layout})
}

func (f *foreign) Score(stream pluginv1.PluginService_ScoreServer) error {
	for len(f.scores) > 0 {
		request, err := stream.Recv()
		if err != nil {
			return err
		}
		for _, scores := range f.scores {
			if err := stream.Send(&pluginv1.ScoreResponse{Id: request.GetId(), Probabilities: scores}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *foreign) Train(stream pluginv1.PluginService_TrainServer) error {
	for _, part := range f.fit {
		if err := stream.Send(&pluginv1.TrainResponse{Part: &pluginv1.TrainResponse_Fit{Fit: part}}); err != nil {
			return err
		}
	}
	return nil
}

func packed(numbers ...float32) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, numbers)
	return data
}

func packedLayout() *pluginv1.Layout {
	l := layout()
	return &pluginv1.Layout{Numbers: l.Numbers, Texts: l.Texts, Classes: l.Classes}
}

func TestDescribeFillsInWhatIsLeftOut(t *testing.T) {
	client := new(foreign).client(t)
	about, err := client.Describe(t.Context())
	if err != nil || !about.Scores || about.Trains || about.MaxStreams != 1 || string(about.Defaults) != "{}" {
		t.Errorf("got %+v and %v", about, err)
	}
	_, err = client.Configure(t.Context(), nil)
	wantError(t, err, "does not serve all of fraudd.plugin.v1")

	_, err = (&foreign{defaults: "{'max': 1}"}).client(t).Describe(t.Context())
	wantError(t, err, "not a JSON object")
}

func TestOnlyTrainingMayAnswerWithAnEnormousMessage(t *testing.T) {
	const enormous = 17 << 20
	s := grpc.NewServer()
	pluginv1.RegisterPluginServiceServer(s, &foreign{defaults: strings.Repeat(" ", enormous), fit: []*pluginv1.FitPart{
		{Part: &pluginv1.FitPart_Header{Header: &pluginv1.FitHeader{Layout: packedLayout()}}},
		{Part: &pluginv1.FitPart_Tensor{Tensor: &pluginv1.TensorHeader{Name: "w", Type: pluginv1.ElementType_ELEMENT_TYPE_BYTE, Shape: []uint64{enormous}}}},
		{Part: &pluginv1.FitPart_Data{Data: make([]byte, enormous)}},
	}})
	client := connect(t, s, wire.DialOptions()...)
	_, err := client.Describe(t.Context())
	wantError(t, err, "message larger than max")
	if _, err := client.Train(t.Context(), fraud.Job{Layout: layout()}, nil); err != nil {
		t.Error(err)
	}
}

func TestBadLayoutsAreRefused(t *testing.T) {
	for want, l := range map[string]*pluginv1.Layout{
		"needs at least two":        nil,
		`number "x" is named twice`: {Numbers: []string{"x", "x"}, Classes: fraud.TwoClasses()},
		"text 1 has no name":        {Texts: []string{""}, Classes: fraud.TwoClasses()},
	} {
		_, err := (&foreign{layout: l}).client(t).Load(t.Context(), nil, wire.Description{MaxStreams: 1}, time.Minute)
		wantError(t, err, want)
	}

	fit := fraud.Fit{Layout: layout()}
	fit.Layout.Numbers = []string{"y", "x"}
	_, err := (&foreign{layout: packedLayout()}).client(t).Load(t.Context(), &fit, wire.Description{MaxStreams: 1}, time.Minute)
	wantError(t, err, "other inputs or classes than the model's")
}

func TestBadScoresAreRefused(t *testing.T) {
	for want, scores := range map[string][][]byte{
		"answered with 0 bytes":          {nil},
		"answered with 8 bytes":          {packed(1, 0)},
		"answered with 24 bytes":         {packed(1, 0, 1, 0, 1, 0)},
		"message larger than max":        {make([]byte, 1<<20)},
		"row 2: NaN is not":              {packed(1, 0, 1, fraud.Missing())},
		"row 1: 1.5 is not":              {packed(1.5, -0.5, 1, 0)},
		"row 2: the probabilities add":   {packed(1, 0, 0.5, 0.25)},
		"ended the stream":               {},
		"answered request 2 with the id": {packed(1, 0, 1, 0), packed(1, 0, 1, 0)},
	} {
		s := load(t, (&foreign{layout: packedLayout(), scores: scores}).client(t), fraud.Fit{Layout: layout()}, 1, time.Minute)
		rows, out := examples(2, 0).Rows, fraud.NewScores(2, 2)
		err := s.Score(t.Context(), rows, out)
		if len(scores) == 2 && err == nil { // the spare answer shows at the next call
			err = s.Score(t.Context(), rows, out)
		}
		wantError(t, err, want)
	}
}

func TestBadFitsAreRefused(t *testing.T) {
	header := func(l *pluginv1.Layout, parameters uint64) *pluginv1.FitPart {
		return &pluginv1.FitPart{Part: &pluginv1.FitPart_Header{Header: &pluginv1.FitHeader{Layout: l, Parameters: parameters}}}
	}
	tensor := func(kind pluginv1.ElementType, shape ...uint64) *pluginv1.FitPart {
		return &pluginv1.FitPart{Part: &pluginv1.FitPart_Tensor{Tensor: &pluginv1.TensorHeader{Name: "w", Type: kind, Shape: shape}}}
	}
	data := func(b []byte) *pluginv1.FitPart { return &pluginv1.FitPart{Part: &pluginv1.FitPart_Data{Data: b}} }
	const floats = pluginv1.ElementType_ELEMENT_TYPE_FLOAT32
	head := header(packedLayout(), 0)

	for want, fit := range map[string][]*pluginv1.FitPart{
		"no header came":             {},
		"layout is not the job's":    {header(nil, 0)},
		"-1 parameters":              {header(packedLayout(), math.MaxUint64)},
		"before any tensor's header": {head, data(packed(1))},
		"element 2 is NaN":           {head, tensor(floats, 2), data(packed(1, fraud.Missing()))},
		"element 1 is -Inf":          {head, tensor(floats, 1), data(packed(float32(math.Inf(-1))))},
		"to its 1 elements":          {head, tensor(floats, 2), data(packed(1))},
		"to its 0 elements":          {head, tensor(floats, 1<<32, 1<<32)},
		"negative length":            {head, tensor(floats, math.MaxUint64, math.MaxUint64), data(packed(1))},
		"not a whole number":         {head, tensor(floats, 1), data(make([]byte, 5))},
		"neither float32 nor byte":   {head, tensor(0, 0)},
		`"w" is named twice`:         {head, tensor(floats, 0), tensor(floats, 0)},
	} {
		_, err := (&foreign{fit: fit}).client(t).Train(t.Context(), fraud.Job{Layout: layout()}, nil)
		wantError(t, err, want)
	}
}
