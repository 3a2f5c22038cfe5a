package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/expr-lang/expr"
	"github.com/hashicorp/hcl/v2/hclsimple"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/fraudd/fraudd/adapters/grpcapi/frauddv1"
)

// oddTable has columns whose names mean something in every format. A fraud has a high
// first number and a low second one, or a high second one and a certain word.
func oddTable() [][]string {
	table := [][]string{{`unit "price"; -- \ €`, "in", "${way} */ %{if}", "label"}}
	for rng, i := rand.New(rand.NewPCG(1, 1)), 0; i < 3000; i++ {
		price, in, way := 100*rng.Float64(), 10*rng.Float64(), []string{"O'Hare", `say "web"`, "shop", ""}[rng.IntN(4)]
		row := []string{fmt.Sprintf("%.2f", price), fmt.Sprintf("%.3f", in), way, "0"}
		if i%20 == 0 {
			row[0], price = "", 0
		}
		if price > 75 && in < 3 || in > 8 && way == "O'Hare" {
			row[3] = "1"
		}
		table = append(table, row)
	}
	return table
}

func TestEveryFormatHasTheRulesThatAreServed(t *testing.T) {
	t.Parallel()
	dir, table := t.TempDir(), oddTable()
	write(t, dir, "odd.csv", csvOf(table))
	fraudd(t, dir, "train", "odd.csv", "--plugin", "rulelearner", "--out", "m")
	printed := func(format string) []byte { return fraudd(t, dir, "rules", "-c", "m/fraudd.hcl", "--format", format) }
	served := records(fraudd(t, dir, "score", "odd.csv", "-c", "m/fraudd.hcl", "--explain"))[1:]

	type named struct {
		Name     string `json:"name" hcl:"name,label"`
		When     string `json:"when" hcl:"when"`
		Decision string `json:"-"    hcl:"decision"`
	}
	var inJSON, inHCL struct {
		Rules []named `json:"rules" hcl:"rule,block"`
	}
	if err := json.Unmarshal(printed("json"), &inJSON); err != nil {
		t.Fatal(err)
	}
	if err := hclsimple.Decode("rules.hcl", printed("hcl"), nil, &inHCL); err != nil {
		t.Fatal(err)
	}
	if !slices.EqualFunc(inJSON.Rules, inHCL.Rules, func(j, h named) bool { return h == named{j.Name, j.When, "fraudulent"} }) {
		t.Errorf("JSON has %q, and HCL %q", inJSON.Rules, inHCL.Rules)
	}
	for _, column := range table[0][:3] {
		if !slices.ContainsFunc(inJSON.Rules, func(r named) bool { return strings.Contains(r.When, strconv.Quote(column)) }) {
			t.Fatalf("no rule is on %q: %q", column, inJSON.Rules)
		}
	}

	var flagged strings.Builder
	for i, row := range table[1:] {
		reasons := served[i][len(served[i])-1]
		price, err := strconv.ParseFloat(row[0], 64)
		if err != nil {
			price = math.NaN()
		}
		env := map[string]any{table[0][0]: price, table[0][1]: must(strconv.ParseFloat(row[1], 64)), table[0][2]: row[2]}
		for _, r := range inJSON.Rules {
			if fires := must(expr.Eval(r.When, env)) == true; fires != strings.Contains(reasons, "rule "+r.Name+": "+r.When) {
				t.Fatalf("on %q, %s is %v, and the reasons are %s", row, r.When, fires, reasons)
			}
		}
		if strings.Contains(reasons, "| rule ") {
			fmt.Fprintln(&flagged, i)
		}
	}

	t.Run("replies", func(t *testing.T) {
		request := must(json.Marshal(map[string]any{"explain": true, "features": map[string]int{table[0][0]: 99, "in": 1}}))
		d := serve(t, dir, "-c", "m/fraudd.hcl")
		conn := must(grpc.NewClient(d.GRPC, grpc.WithTransportCredentials(insecure.NewCredentials())))
		defer conn.Close()
		var call frauddv1.ScoreRequest
		if err := protojson.Unmarshal(request, &call); err != nil {
			t.Fatal(err)
		}
		var overGRPC []reason
		for _, r := range must(frauddv1.NewFraudServiceClient(conn).Score(t.Context(), &call)).GetResults()[0].GetReasons() {
			overGRPC = append(overGRPC, reason{r.GetInput(), r.GetRule(), r.GetWhen(), r.GetBranch()})
		}
		_, overHTTP := d.post(t, string(request))
		last := overHTTP.Reasons[len(overHTTP.Reasons)-3:]
		if !slices.Equal(overGRPC, overHTTP.Reasons) || !slices.Contains(inJSON.Rules, named{Name: last[0].Rule, When: last[0].When}) || last[1].Branch != "network" || last[2].Branch != "rules" {
			t.Errorf("got %q over HTTP, and %q over gRPC", overHTTP.Reasons, overGRPC)
		}
	})
	t.Run("SQL", func(t *testing.T) {
		write(t, dir, "rules.sql", string(printed("sql")))
		write(t, dir, "flagged.txt", flagged.String())
		python(t, dir, "same_rows.py")
	})
}
