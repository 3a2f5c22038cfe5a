// Command flawed is the plugin that its argument names. Most break one promise.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/hashicorp/go-plugin"

	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/plugins/sdk/wire"
	"github.com/fraudd/fraudd/ports"
	"github.com/fraudd/fraudd/ports/porttest"
)

func main() {
	half := func(sdk.Rows, int) float32 { return 0.5 }
	var s sdk.Scorer = &byRow{score: half}
	switch os.Args[1] {
	case "chatty":
		fmt.Println("loading")
	case "dead":
		fmt.Fprintln(os.Stderr, "no licence key")
		os.Exit(3)
	case "mute":
		time.Sleep(time.Hour)
	case "deaf":
		stdin, open, _ := os.Pipe()
		defer open.Close()
		os.Stdin = stdin
	case "lax":
		serveLax()
	case "nan":
		s = &byRow{score: func(sdk.Rows, int) float32 { return float32(math.NaN()) }}
	case "frozen":
		s = &byRow{score: func(sdk.Rows, int) float32 { select {} }}
	case "random":
		s = &byRow{score: func(sdk.Rows, int) float32 { return rand.Float32() }}
	case "small":
		s = &byRow{score: func(_ sdk.Rows, i int) float32 { return make([]float32, 100)[i] }}
	case "gapless":
		s = &byRow{score: func(rows sdk.Rows, i int) float32 { return 0 * rows.At(i, 0) }}
	case "needy":
		s = &needy{byRow: byRow{score: half}}
	case "unseeded":
		s = new(unseeded)
	case "mean":
		s = &mean{inputs: []string{"a", "b"}}
	case "swapped":
		s = &mean{inputs: []string{"b", "a"}}
	case "importer":
		s = new(importer)
	case "zeros":
		sdk.ServeAugmenter("flawed", "1.0", new(zeros))
	}
	sdk.Serve("flawed", "1.0", s)
}

type byRow struct {
	score func(rows sdk.Rows, i int) float32
}

func (*byRow) Inputs() []string { return []string{"x"} }

func (b *byRow) Score(_ context.Context, rows sdk.Rows, out sdk.Scores) error {
	for i := range rows.Len() {
		out.SetFraud(i, b.score(rows, i))
	}
	return nil
}

// needy is sound, but has no default for its setting.
type needy struct {
	byRow
	Region string `json:"region"`
}

func (n *needy) Validate() sdk.SettingErrors {
	if n.Region == "" {
		return sdk.SettingErrors{{Path: "region", Message: "set a region"}}
	}
	return nil
}

// unseeded learns well, but never the same way twice.
type unseeded struct {
	ports.Scorer `json:"-"`
}

func (u *unseeded) Inputs() []string { return u.Layout().Numbers }

func (*unseeded) Train(ctx context.Context, job sdk.Job, report func(sdk.Progress)) (sdk.Fit, error) {
	fit, err := porttest.Linear{}.Train(ctx, job, report)
	if err == nil {
		fit.Tensors[0].Floats[0] += rand.Float32() / 10
	}
	return fit, err
}

func (u *unseeded) Load(fit sdk.Fit) (err error) {
	u.Scorer, err = porttest.Linear{}.Load(context.Background(), fit)
	return err
}

// mean is an ensemble that scores nothing but probabilities.
type mean struct{ inputs []string }

func (m *mean) Inputs() []string { return m.inputs }

func (*mean) Chain() sdk.Chain {
	return sdk.Chain{Members: []sdk.Member{{Scorer: "a"}, {Scorer: "b"}}}
}

func (*mean) Score(_ context.Context, rows sdk.Rows, out sdk.Scores) error {
	for i := range rows.Len() {
		var sum, n float32
		for _, p := range rows.Row(i) {
			if !math.IsNaN(float64(p)) {
				sum, n = sum+p, n+1
			}
		}
		out.SetFraud(i, sum/n)
	}
	return nil
}

// importer is sound. Its model file holds the score of every row.
type importer struct{ byRow }

func (m *importer) Import(file []byte) error {
	p, err := strconv.ParseFloat(string(file), 32)
	m.score = func(sdk.Rows, int) float32 { return float32(p) }
	return err
}

type zeros struct{}

func (*zeros) Augment(_ context.Context, order sdk.Order, _ func(sdk.Progress)) (sdk.Rows, error) {
	return order.NewRows(), nil
}

// lax takes any settings, which the SDK would not let it do.
type lax struct{ wire.Handler }

func (lax) Describe() (wire.Description, error) {
	return wire.Description{Name: "flawed", Version: "1.0", Abilities: wire.Abilities{Scores: true}}, nil
}

func (lax) Configure([]byte) ([]byte, error) { return nil, nil }

func (lax) Load(*sdk.Fit) (sdk.Layout, error) { return sdk.Layout{}, errors.New("not today") }

func serveLax() {
	go plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: wire.Handshake(), Plugins: wire.Plugins(lax{}), GRPCServer: wire.NewGRPCServer, Logger: sdk.Logger(),
	})
	_, _ = io.Copy(io.Discard, os.Stdin)
	syscall.Exit(0) // os.Exit waits a second under the race detector
}
