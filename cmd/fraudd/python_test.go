package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
)

func python(t *testing.T, dir, script string, args ...string) {
	t.Helper()
	runIn(t, dir, setting(t, "FRAUDD_PYTHON"), append([]string{must(filepath.Abs("testdata/" + script))}, args...)...)
}

func TestMetricsAgreeWithScikitLearn(t *testing.T) {
	t.Parallel()
	setting(t, "FRAUDD_PYTHON")
	dir := trained(t)
	var tied strings.Builder // twelve distinct rows, each with both labels
	tied.WriteString("risk,amount,channel,is_fraud\n")
	for rng, i := rand.New(rand.NewPCG(1, 1)), 0; i < 600; i++ {
		fmt.Fprintf(&tied, "%d,%d,web,%d\n", i%4, 100*(i%3), min(rng.IntN(6+i%4)/5, 1))
	}
	for name, table := range map[string]string{"other.csv": cards(2000, 2), "tied.csv": tied.String()} {
		write(t, dir, name, table)
		for _, mode := range []string{"standard", "conservative", "strict"} {
			write(t, dir, mode+".csv", string(fraudd(t, dir, "score", name, "-c", "m/fraudd.hcl", "--mode", mode)))
		}
		for _, weight := range []string{"1", "12.414"} {
			write(t, dir, "eval.json", string(fraudd(t, dir, "eval", name, "-c", "m/fraudd.hcl", "--json", "--legit-weight", weight)))
			python(t, dir, "same_metrics.py", name, weight)
		}
	}
}

func TestPythonOpensTheModelAndGetsTheSameScores(t *testing.T) {
	t.Parallel()
	setting(t, "FRAUDD_PYTHON")
	dir := trained(t)
	write(t, dir, "scores.csv", string(fraudd(t, dir, "score", "cards.csv", "-c", "m/fraudd.hcl")))
	python(t, dir, "same_scores.py")
}
