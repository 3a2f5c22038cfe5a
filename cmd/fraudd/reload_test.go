package main

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// probe decides on a new payment, and returns its record.
func (d *daemon) probe(t *testing.T, fields string) decision {
	t.Helper()
	id := fmt.Sprint("probe", time.Now().UnixNano())
	d.ok(t, "/v1/decisions", fmt.Sprintf(`{"id":%q,%s}`, id, fields))
	return d.ok(t, "/v1/decisions/"+id, "")
}

func (d *daemon) reload(t *testing.T) (status int, reply string) {
	t.Helper()
	status, text, err := d.call("/v1/admin/reload", "{}")
	if err != nil {
		t.Fatal(err)
	}
	return status, string(text)
}

func TestAHangupBringsInRulesListsAndFilledWindows(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, "fraudd.hcl", countingConfig)
	d := serve(t, dir, "-c", "fraudd.hcl")
	for i := range 5 {
		d.ok(t, "/v1/decisions", fmt.Sprintf(`{"id":%d,"account":%[1]d,"amount":1,"device":"shared"}`, i))
	}
	write(t, dir, "blocked.txt", "thief\n")
	write(t, dir, "fraudd.hcl", countingConfig+`
list "blocked" { file = "blocked.txt" }
feature "cards" {
  aggregate = "distinct"
  of        = "account"
  by        = "device"
  window    = "1h"
}
rule "blocked" {
  when     = "account in blocked"
  decision = "fraudulent"
}`)
	hangUpUntilBlocked := func(account string) {
		if err := d.Process.Signal(syscall.SIGHUP); err != nil {
			t.Fatal(err)
		}
		eventually(t, account+" is blocked", func() bool { return d.probe(t, `"amount":1,"account":"`+account+`"`).Rule == "blocked" })
	}
	hangUpUntilBlocked("thief")
	if cards := d.probe(t, `"amount":1,"account":0,"device":"shared"`).Features["cards"]; string(cards) != "5" {
		t.Errorf("the device has had %s cards", cards)
	}
	write(t, dir, "blocked.txt", "another\n")
	hangUpUntilBlocked("another")
	if got := d.probe(t, `"amount":1,"account":"thief"`); got.Rule != "" {
		t.Errorf("an account that has left the list got %+v", got)
	}
	eventually(t, "the old plugins are gone", func() bool { return len(d.children(t)) == 1 })
}

func TestABadConfigLeavesTheOldOneServing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	const good = countingConfig + "rule \"old\" {\nwhen = \"amount > 5\"\ndecision = \"review\"\n}\n"
	write(t, dir, "fraudd.hcl", good)
	write(t, dir, "broken.safetensors", "half a model")
	d := serve(t, dir, "-c", "fraudd.hcl")
	for config, want := range map[string]string{
		countingConfig + "rule {": "fraudd.hcl:14",
		countingConfig + "rule \"new\" {\nwhen = \"amont > 1\"\ndecision = \"review\"\n}": `fraudd.hcl:15,1: rule \"new\": when: unknown name \"amont\"`,
		`scorer "kestrel" { model = "broken.safetensors" }`:                               "broken.safetensors",
		countingConfig + `list "gone" { file = "gone.txt" }`:                              "gone.txt",
		countingConfig + `shadow "next" { from = "gone.hcl" }`:                            `shadow \"next\"`,
		countingConfig + `store { retention = "400d" }`:                                   "only with a restart",
		"": "the starter model can replace yours only with a restart",
	} {
		write(t, dir, "fraudd.hcl", config)
		if status, reply := d.reload(t); status != http.StatusUnprocessableEntity || !strings.Contains(reply, want) {
			t.Errorf("got %d %s, want %s", status, reply, want)
		}
		if got := d.probe(t, `"amount":6,"account":"a"`); got.Rule != "old" || got.Score == nil || len(d.children(t)) != 1 {
			t.Errorf("after %s: got %+v, with the plugins %v", want, got, d.children(t))
		}
	}
	if d.stop(t, syscall.SIGTERM); !strings.Contains(d.log.String(), "amont") {
		t.Errorf("the log does not say why:\n%s", &d.log)
	}
}

func TestModelsChangeUnderTrafficWithNoRequestLost(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, "log.csv", string(fraudd(t, dir, "simulate", "--accounts", "60", "--days", "60")))
	for model, features := range map[string]string{"v1": "card", "v2": "default"} {
		fraudd(t, dir, "train", "log.csv", "--plugin", "kestrel", "--set", "epochs=3", "--split", "70/30/0", "--features", features, "--out", model)
	}
	link := func(model string) {
		live := filepath.Join(dir, "live")
		_ = os.Remove(live) // at first there is none
		if err := os.Symlink(model, live); err != nil {
			t.Fatal(err)
		}
	}
	link("v1")
	d := serve(t, dir, "-c", "live/fraudd.hcl")

	var done atomic.Bool
	var traffic sync.WaitGroup
	shoppers := make([]shopper, 4)
	for i := range shoppers {
		shoppers[i].account = i
		traffic.Go(func() {
			for !done.Load() {
				status, reply, err := d.call("/v1/score", `{"features":{"amount_ratio":2}}`)
				if !shoppers[i].next(t, d) || status != http.StatusOK {
					t.Errorf("a request was lost: %d %s %v", status, reply, err)
					return
				}
			}
		})
	}
	before := d.probe(t, `"amount":1,"account":"x"`)
	for i := range 6 {
		link([]string{"v2", "v1"}[i%2])
		status, reply := d.reload(t)
		after := d.probe(t, `"amount":1,"account":"x"`)
		if status != http.StatusOK || maps.Equal(before.Models, after.Models) || len(before.Features) == len(after.Features) {
			t.Errorf("reload %d: %d %s, and then %v", i, status, reply, after.Models)
		}
		before = after
	}
	done.Store(true)
	traffic.Wait()
	for _, s := range shoppers {
		for _, reply := range s.replies {
			if got := decode[decision](reply); got.Degraded != nil || got.Score == nil {
				t.Fatalf("got %s", reply)
			}
		}
	}
}
