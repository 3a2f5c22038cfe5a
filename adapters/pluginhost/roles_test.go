package pluginhost

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"go.uber.org/goleak"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/plugins/sdk/wire"
	"github.com/fraudd/fraudd/ports"
	"github.com/fraudd/fraudd/ports/porttest"
)

// TestMain plays a role if the first argument names one.
func TestMain(m *testing.M) {
	flag.Parse()
	switch flag.Arg(0) {
	case "puppet":
		sdk.Serve("puppet", "1.2.3", &puppet{Input: "x", Patience: 3})
	case "linear":
		sdk.Serve("linear", "1", new(linear))
	case "hoarder":
		sdk.Serve("hoarder", "1", new(hoarder))
	case "copier":
		sdk.ServeAugmenter("copier", "1", new(copier))
	case "wide":
		sdk.Serve("wide", "1", new(wide))
	case "fickle":
		sdk.Serve("fickle", "1", new(fickle))
	case "bare":
		plugin.Serve(&plugin.ServeConfig{
			HandshakeConfig: wire.Handshake(),
			Plugins:         wire.Plugins(new(bare)),
			GRPCServer:      plugin.DefaultGRPCServer,
			Logger:          hclog.NewNullLogger(),
		})
	case "mute":
		playMute()
	case "host":
		playHost(flag.Args()[1:])
	default:
		goleak.VerifyTestMain(m)
	}
}

// puppet obeys the order in a row's text. An order that has an answer gives it as
// an error.
type puppet struct {
	Input    string `json:"input"`
	Patience int    `json:"patience"`
	sick     atomic.Bool
}

func (p *puppet) Inputs() []string {
	if input, err := os.ReadFile("input"); err == nil {
		return []string{string(input)}
	}
	return []string{p.Input}
}

func (*puppet) TextInputs() []string { return []string{"order"} }

func (p *puppet) Score(ctx context.Context, rows sdk.Rows, out sdk.Scores) error {
	for i := range rows.Len() {
		x := rows.At(i, 0)
		if p.sick.Load() {
			x = fraud.Missing()
		}
		out.SetFraud(i, x/(1+x))
	}
	verb, arg, _ := strings.Cut(rows.Text(0, 0), " ")
	switch verb {
	case "pid":
		return fmt.Errorf("=%d", os.Getpid())
	case "argv0":
		return errors.New("=" + os.Args[0])
	case "env":
		return errors.New("=" + os.Getenv(arg))
	case "spawn":
		child := exec.Command("sleep", "600")
		child.Stdout = os.Stdout
		if err := child.Start(); err != nil {
			return err
		}
		return fmt.Errorf("=%d", child.Process.Pid)
	case "stdout":
		fmt.Println(arg)
	case "stderr":
		fmt.Fprintln(os.Stderr, arg)
	case "log":
		sdk.Logger().Debug("below the level")
		sdk.Logger().Info(arg, "rows", 1_000_000)
	case "flood":
		for range must(strconv.Atoi(arg)) {
			fmt.Fprintln(os.Stderr, strings.Repeat("x", 100))
		}
	case "await": // a file
		fmt.Println("awaiting")
		for _, err := os.Stat(arg); err != nil && ctx.Err() == nil; _, err = os.Stat(arg) {
			time.Sleep(time.Millisecond)
		}
	case "skip":
		clear(out.Row(rows.Len() - 1))
	case "sicken":
		p.sick.Store(true)
	case "panic":
		panic(arg)
	case "crash":
		go panic(arg)
		select {}
	}
	return nil
}

// fickle refuses any batch with a negative number. While the file named fault names
// one, it has that fault with every row but the probe's.
type fickle struct{}

func (*fickle) Inputs() []string { return []string{"x"} }

func (*fickle) Score(ctx context.Context, rows sdk.Rows, out sdk.Scores) error {
	fault, _ := os.ReadFile("fault")
	for i, x := range rows.Numbers {
		out.SetFraud(i, x/(1+x))
		switch {
		case x == 1:
		case x < 0 || string(fault) == "error":
			return errors.New("no such payment")
		case string(fault) == "NaN":
			out.SetFraud(i, fraud.Missing())
		case string(fault) == "hang":
			<-ctx.Done()
		case string(fault) == "freeze":
			_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
			<-ctx.Done()
		}
	}
	return nil
}

// bare is a puppet that is served without the SDK, so it does not watch its input,
// and go-plugin relays what it prints.
type bare struct {
	wire.Handler
	puppet puppet
}

func (*bare) Describe() (wire.Description, error) {
	return wire.Description{Abilities: wire.Abilities{Scores: true}}, nil
}
func (*bare) Configure([]byte) ([]byte, error) { return nil, nil }

func (*bare) Load(*fraud.Fit) (fraud.Layout, error) {
	return fraud.Layout{Numbers: []string{"x"}, Texts: []string{"order"}, Classes: fraud.TwoClasses()}, nil
}

func (b *bare) Score(ctx context.Context, rows fraud.Rows, out fraud.Scores) error {
	return b.puppet.Score(ctx, rows, out)
}

// linear is porttest's trainer in the shape of a plugin.
type linear struct {
	Steps        int `json:"steps"`
	ports.Scorer `json:"-"`
}

func (l *linear) Inputs() []string { return l.Layout().Numbers }

func (l *linear) Train(ctx context.Context, job sdk.Job, report func(sdk.Progress)) (sdk.Fit, error) {
	return porttest.Linear{}.Train(ctx, job, report)
}

func (l *linear) Load(fit sdk.Fit) (err error) {
	l.Scorer, err = porttest.Linear{}.Load(context.Background(), fit)
	return err
}

// hoarder's fit is all its training numbers, and it scores every row with the last.
type hoarder struct {
	Mishap string `json:"mishap"`
	fit    sdk.Fit
}

func (h *hoarder) Inputs() []string { return h.fit.Layout.Numbers }

func (h *hoarder) Train(_ context.Context, job sdk.Job, report func(sdk.Progress)) (sdk.Fit, error) {
	report(sdk.Progress{Step: 1, Steps: 1, Figures: map[string]float64{"pid": float64(os.Getpid())}})
	switch h.Mishap {
	case "panic":
		panic("no gradient")
	case "exit":
		fmt.Fprint(os.Stderr, "out of memory")
		os.Exit(3)
	case "hang":
		select {}
	}
	numbers := job.Train.Rows.Numbers
	return sdk.Fit{Layout: job.Layout, Tensors: []sdk.Tensor{{Name: "hoard", Shape: []int{len(numbers)}, Floats: numbers}}}, nil
}

func (h *hoarder) Load(fit sdk.Fit) error {
	h.fit = fit
	return nil
}

func (h *hoarder) Score(_ context.Context, rows sdk.Rows, out sdk.Scores) error {
	hoard := h.fit.Tensors[0].Floats
	for i := range rows.Len() {
		out.SetFraud(i, hoard[len(hoard)-1])
	}
	return nil
}

// wide takes as many numbers as a small model would, and does no work.
type wide struct{}

func (*wide) Inputs() (names []string) {
	for i := range 14 {
		names = append(names, strconv.Itoa(i))
	}
	return names
}

func (*wide) Score(_ context.Context, rows sdk.Rows, out sdk.Scores) error {
	for i := range rows.Len() {
		out.SetFraud(i, 0.5)
	}
	return nil
}

// playMute takes the host's connection and never speaks.
func playMute() {
	listener := must(net.Listen("unix", filepath.Join(os.Getenv(plugin.EnvUnixSocketDir), "s")))
	fmt.Printf("1|1|unix|%s|grpc\n", listener.Addr())
	defer must(listener.Accept()).Close()
	fmt.Println("connected")
	time.Sleep(time.Hour)
}

// playHost runs a plugin, gives it each line of standard input as an order, and
// prints the answers. Like a daemon that drains, it outlives SIGTERM.
func playHost(command []string) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM)
	s, err := New(Spec{Name: "test", Command: command, Timeout: patience}, hclog.NewNullLogger()).Start(context.Background())
	if err != nil {
		fmt.Println(err)
		return
	}
	defer s.Close()
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		fmt.Println(answer(order(context.Background(), s, lines.Text())))
	}
}
