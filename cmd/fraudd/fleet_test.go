package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/fraudd/fraudd/adapters/dataset"
	"github.com/fraudd/fraudd/adapters/valkeystore/valkeytest"
	"github.com/fraudd/fraudd/core/fraud"
)

// fleet is three daemons on a Valkey cluster of three.
type fleet struct {
	t       *testing.T
	dir     string
	args    []string
	daemons [3]atomic.Pointer[daemon]
}

func startFleet(t *testing.T, dir, config string) *fleet {
	f := &fleet{t: t, dir: dir, args: []string{"-c", config, "--valkey", valkeytest.StartCluster(t, 3, 0).URL()}}
	for i := range f.daemons {
		f.daemons[i].Store(serve(t, dir, f.args...))
	}
	return f
}

func (f *fleet) killAndReplace(i int) {
	f.daemons[i].Load().stop(f.t, syscall.SIGKILL)
	f.daemons[i].Store(serve(f.t, f.dir, f.args...))
}

// race sends a request to two daemons at once, again and again until either answers, as a
// caller does whose patience is short. If both answer, they must agree.
func (f *fleet) race(path, body string) (answer []byte) {
	for deadline := time.Now().Add(time.Minute); answer == nil; {
		var replies [2][]byte
		var racing sync.WaitGroup
		for k, i := range rand.Perm(len(f.daemons))[:2] {
			racing.Go(func() {
				if status, reply, err := f.daemons[i].Load().call(path, body); status == http.StatusOK && err == nil {
					replies[k] = reply
				} else if err == nil && status != http.StatusServiceUnavailable || time.Now().After(deadline) {
					panic(fmt.Sprintf("%s %s: %d %s %v", path, body, status, reply, err))
				}
			})
		}
		racing.Wait()
		if answer = replies[0]; answer == nil {
			answer = replies[1]
		} else if replies[1] != nil && !bytes.Equal(answer, replies[1]) {
			f.t.Errorf("%s got both\n%s%s", body, answer, replies[1])
		}
	}
	return answer
}

func TestRacingRetriesOverAFleetCountOnceWhileDaemonsAreKilled(t *testing.T) {
	t.Parallel()
	const accounts, kills = 12, 6
	dir := t.TempDir()
	write(t, dir, "fraudd.hcl", countingConfig+`
feature "at_merchant" {
  aggregate = "count"
  by        = "merchant"
  window    = "30d"
}`)
	f := startFleet(t, dir, "fraudd.hcl")
	head := func(account, i int) string {
		return fmt.Sprintf(`{"id":"%d-%d","time":%q`, account, i, time.Date(2025, 3, 1, 0, 0, i, 0, time.UTC).Format(time.RFC3339))
	}

	var decided atomic.Int64
	var done atomic.Bool
	var crowd sync.WaitGroup
	replies := make([][][]byte, accounts)
	for account := range replies {
		crowd.Go(func() {
			for i := 0; !done.Load(); i++ {
				replies[account] = append(replies[account], f.race("/v1/decisions", fmt.Sprintf(`%s,"account":%d,"amount":%d,"merchant":"hot"}`, head(account, i), account, i%500)))
				if decided.Add(1); i%3 == 0 {
					f.race("/v1/labels", head(account, i)+`,"label":"fraudulent"}`)
				}
			}
		})
	}
	for kill := range kills + 1 {
		wanted := decided.Load() + 200
		if eventually(t, "more are decided", func() bool { return decided.Load() >= wanted }); kill < kills {
			f.killAndReplace(kill % len(f.daemons))
		}
	}
	done.Store(true)
	crowd.Wait()

	for account, own := range replies {
		for i, reply := range own {
			stored := f.daemons[i%len(f.daemons)].Load().text(t, fmt.Sprintf("/v1/decisions/%d-%d", account, i), "")
			got := decode[decision](stored)
			if !bytes.HasPrefix(stored, bytes.TrimSuffix(reply, []byte("}\n"))) || (len(got.Labels) == 1) != (i%3 == 0) ||
				decode[int](got.Features["payments"]) != i || decode[int](got.Features["frauds"]) != (i+2)/3 {
				t.Fatalf("%sis stored as %s", reply, stored)
			}
		}
	}
	total := int(decided.Load())
	for i := range f.daemons {
		got := f.daemons[i].Load().probe(t, `"account":"probe","amount":1,"merchant":"hot","time":"2025-03-09"`)
		if seen := decode[int](got.Features["at_merchant"]); seen != total+i {
			t.Errorf("daemon %d counts %d of %d payments at the merchant", i, seen, total+i)
		}
	}
	if rows := len(records(fraudd(t, dir, append([]string{"export"}, f.args...)...))); rows != 1+total+len(f.daemons) {
		t.Errorf("the export of %d payments has %d rows", total, rows)
	}
	t.Logf("%d payments, each sent to two daemons, through %d kills", total, kills)
}

func TestSequentialPaymentsGetTheSameFeaturesFromAFleetAsFromOneDaemon(t *testing.T) {
	t.Parallel()
	const payments = 1200
	dir, log := t.TempDir(), awkwardLog()
	var file bytes.Buffer
	if err := dataset.WriteLog(&file, slices.Values(log)); err != nil {
		t.Fatal(err)
	}
	write(t, dir, "log.csv", file.String())
	fraudd(t, dir, "train", "log.csv", "--plugin", "kestrel", "--out", "m", "--set", "epochs=3", "--split", "70/30/0")
	f, alone, rows := startFleet(t, dir, "m/fraudd.hcl"), serve(t, dir, "-c", "m/fraudd.hcl"), records(file.Bytes())

	due := slices.DeleteFunc(slices.Clone(log), func(e fraud.Entry) bool { return e.Label == "" })
	slices.SortStableFunc(due, func(a, b fraud.Entry) int { return a.LabelTime.Compare(b.LabelTime) })
	compared := 0
	for i, e := range log[:payments] {
		if i%300 == 299 {
			f.killAndReplace(i / 300 % len(f.daemons))
		}
		for ; !due[0].LabelTime.After(e.Time); due = due[1:] {
			label := fmt.Sprintf(`{"id":%q,"label":%q,"time":%q}`, due[0].ID, due[0].Label, due[0].LabelTime.Format(time.RFC3339Nano))
			f.race("/v1/labels", label)
			alone.ok(t, "/v1/labels", label)
		}
		payment := paymentIn(rows[0], rows[i+1])
		if got, want := f.race("/v1/decisions", payment), alone.text(t, "/v1/decisions", payment); !bytes.Equal(got, want) {
			t.Errorf("payment %d got\n%swant\n%s", i, got, want)
		}
		got, want := decode[decision](f.race("/v1/decisions/"+e.ID, "")).Features, alone.ok(t, "/v1/decisions/"+e.ID, "").Features
		for name := range want {
			if compared++; !bytes.Equal(got[name], want[name]) {
				t.Fatalf("payment %d: %s is %s, and %s on one daemon", i, name, got[name], want[name])
			}
		}
	}
	if t.Logf("%d features of %d payments", compared, payments); compared < 20*payments {
		t.Error("too few were compared")
	}
}
