package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/fraudd/fraudd/adapters/grpcapi/frauddv1"
	"github.com/fraudd/fraudd/adapters/valkeystore/valkeytest"
)

const reviewAll = `
rule "all" {
  when     = "amount != 0"
  decision = "review"
}
`

// queue returns the ids of the open reviews, once HTTP and gRPC have agreed on each page.
func (d *daemon) queue(t *testing.T, open int) (ids []string) {
	t.Helper()
	var losses []float64
	for query := (&frauddv1.ListReviewsRequest{Limit: 2}); ; {
		text := d.text(t, "/v1/reviews?limit=2&cursor="+query.Cursor, "")
		overHTTP := as(new(frauddv1.ListReviewsResponse), text)
		for i, item := range decode[struct{ Reviews []json.RawMessage }](text).Reviews {
			r := overHTTP.Reviews[i]
			r.Record = asRecord(item)
			if want := float64(r.Record.Outcome.GetScore()) * r.Record.Payment.GetAmount(); r.ExpectedLoss != max(want, -want) {
				t.Errorf("the loss is not %v in %s", want, item)
			}
			ids, losses = append(ids, r.Record.Outcome.Id), append(losses, -r.ExpectedLoss)
		}
		if diff := cmp.Diff(overHTTP, must(d.dial(t).ListReviews(t.Context(), query)), protocmp.Transform()); diff != "" || int(overHTTP.Open) != open {
			t.Fatalf("%d are open, want %d\n%s", overHTTP.Open, open, diff)
		}
		if query.Cursor = overHTTP.Next; query.Cursor == "" {
			break
		}
	}
	if len(ids) != open || !slices.IsSorted(losses) {
		t.Errorf("the queue is %q, with the losses %v", ids, losses)
	}
	return ids
}

func TestTheQueueFollowsLabelsImportsAndBackups(t *testing.T) {
	t.Parallel()
	for name, store := range map[string]func(*testing.T) []string{
		"folder": func(t *testing.T) []string { return []string{"--state-dir", t.TempDir()} },
		"valkey": func(t *testing.T) []string { return []string{"--valkey", valkeytest.Start(t).URL()} },
	} {
		t.Run(name, func(t *testing.T) {
			dir, first, second := t.TempDir(), store(t), store(t)
			write(t, dir, "fraudd.hcl", reviewAll)
			d := serve(t, dir, append(first, "-c", "fraudd.hcl")...)
			for i := range 6 {
				d.ok(t, "/v1/decisions", cardPayment(i))
			}
			d.queue(t, 6)
			d.ok(t, "/v1/labels", `[{"id":"p0","label":"fraudulent"},{"id":"p1","label":"review","by":"early"}]`)
			before := d.queue(t, 5)
			// Payment i is of 10.5 + i², at minute i and the merchant i mod 3.
			page := as(new(frauddv1.ListReviewsResponse), d.text(t, "/v1/reviews?account=4111111111111111&merchant=m2&rule=all&min_amount=15&from=2025-03-01", ""))
			if len(page.Reviews) != 1 || page.Open != 5 || slices.Contains(before, "p0") {
				t.Errorf("the queue is %q, and a part of it %v", before, page)
			}
			d.stop(t, syscall.SIGTERM)

			write(t, dir, "log.csv", "id,time,account,amount,merchant,label,decision\n"+
				"p2,2025-03-01T10:02:00Z,4111111111111111,14.5,m2,legitimate,review\nold,2024-01-01,a,9000,m,,review\n")
			fraudd(t, dir, append([]string{"import", "log.csv"}, first...)...)
			fraudd(t, dir, append([]string{"backup", "all.backup"}, first...)...)
			fraudd(t, dir, append([]string{"restore", "all.backup"}, second...)...)
			for _, place := range [][]string{first, second} {
				d := serve(t, dir, place...)
				if got := d.queue(t, 4); !slices.Equal(got, slices.DeleteFunc(slices.Clone(before), func(id string) bool { return id == "p2" })) {
					t.Errorf("the queue was %q, and is %q", before, got)
				}
				mustMatch(t, string(d.text(t, "/v1/decisions/p1", "")), `"by":"early"`)
			}
		})
	}
}

func TestALabelKeepsItsAuthorWhichNoCallerCanForge(t *testing.T) {
	t.Parallel()
	dir, desk, bot := t.TempDir(), issueKey(t, "desk", "admin"), issueKey(t, "bot", "label")
	write(t, dir, "fraudd.hcl", desk.block+bot.block)
	d := serve(t, dir, "-c", "fraudd.hcl", "--state-dir", "state")
	post := func(key issuedKey, path, body, want string) {
		t.Helper()
		request := must(http.NewRequest(http.MethodPost, "http://"+d.HTTP+path, strings.NewReader(body)))
		request.Header.Set("Authorization", key.header)
		response := must(d.client.Do(request))
		defer response.Body.Close()
		mustMatch(t, fmt.Sprint(response.StatusCode, " ", string(must(io.ReadAll(response.Body)))), want)
	}
	overGRPC := func(label *frauddv1.Label) error {
		_, err := d.dial(t).Label(metadata.AppendToOutgoingContext(t.Context(), "authorization", bot.header), &frauddv1.LabelRequest{Labels: []*frauddv1.Label{label}})
		return err
	}
	for i := range 3 {
		post(desk, "/v1/decisions", cardPayment(i), "^200")
	}
	post(desk, "/v1/labels", `{"id":"p0","label":"review","time":"2025-03-02","by":" équipe "}`, "^200")
	post(desk, "/v1/labels", `{"id":"p0","label":"fraudulent","time":"2025-03-03","by":"early"}`, "^200")
	post(bot, "/v1/labels", `{"id":"p0","label":"fraudulent","by":"late"}`, "^200")
	post(bot, "/v1/labels", `{"id":"p0","label":"review","time":"2025-03-02"}`, "^200")
	post(bot, "/v1/labels", `{"id":"p2","label":"review","key":"desk"}`, `^400 .*unknown field \\"key`)
	post(bot, "/v1/labels", `{"id":"p2","label":"review","by":"a\nb"}`, `^400 .*by.* has a control character`)
	post(bot, "/v1/labels", `{"id":"p2","label":"review","by":"`+strings.Repeat("x", 1025)+`"}`, `^400 .*by.* has 1025 bytes`)
	mustMatch(t, fmt.Sprint(overGRPC(&frauddv1.Label{Id: "p2", Label: "review", Key: "desk"})), "InvalidArgument.*only the daemon")
	if err := overGRPC(&frauddv1.Label{Id: "p1", Label: "legitimate", By: "night"}); err != nil {
		t.Fatal(err)
	}
	mustMatch(t, askWith(d.client, desk, "GET", "http://"+d.HTTP+"/v1/decisions/p0"),
		`"labels":\[{"label":"review","time":"2025-03-02T00:00:00Z","by":"équipe","key":"desk"},{"label":"fraudulent","time":"2025-03-03T00:00:00Z","by":"early","key":"desk"}\]`)
	mustMatch(t, askWith(d.client, bot, "GET", "http://"+d.HTTP+"/v1/reviews"), "^403")

	export := string(fraudd(t, dir, "export", "--state-dir", "state"))
	mustMatch(t, export, `^id,.*,label_by,label_key\np0,.*,early,desk\np1,.*,night,bot\np2,.*,,\n$`)
	write(t, dir, "log.csv", export)
	if out := said(t, dir, "import", "log.csv", "--state-dir", "copy") + said(t, dir, "score", "log.csv"); strings.Contains(out, "label_by") {
		t.Errorf("the authors are taken for data:\n%s", out)
	}
	mustMatch(t, string(fraudd(t, dir, "export", "--state-dir", "copy")), `\np0,.*,early,desk\np1,.*,night,bot\np2,.*,,\n$`)
}
