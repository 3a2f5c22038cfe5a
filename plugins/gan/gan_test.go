package gan_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/synth"
	"github.com/fraudd/fraudd/plugins/gan"
	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/plugins/sdk/sdktest"
)

func small(steps int) *gan.GAN {
	g := gan.New()
	g.Hidden, g.Steps = []int{32}, steps
	return g
}

func TestKeepsTheContract(t *testing.T) {
	sdktest.RunAugmenter(t, func() sdk.Augmenter { return small(200) })
}

// frauds have a skewed amount that follows a risk, and a flag in one row of five.
func frauds(n int, seed uint64) sdk.Rows {
	random, rows := rand.New(rand.NewPCG(seed, 0)), fraud.NewRows(n, 3, 0)
	for i := range n {
		risk := random.NormFloat64()
		copy(rows.Row(i), []float32{float32(risk), float32(100 * math.Exp(risk/2+random.NormFloat64()/5)), float32(i % 5 / 4)})
	}
	return rows
}

func augment(t *testing.T, g *gan.GAN) sdk.Rows {
	t.Helper()
	order := sdk.Order{Columns: []string{"risk", "amount", "flag"}, Frauds: frauds(300, 1), Count: 1000, Seed: 1}
	made, err := g.Augment(t.Context(), order, func(sdk.Progress) {})
	if err != nil {
		t.Fatal(err)
	}
	for i := range made.N {
		made.Row(i)[2] = float32(math.Round(float64(min(max(made.At(i, 2), 0), 1))))
	}
	return made
}

func TestLearnsHowColumnsMoveTogether(t *testing.T) {
	made := augment(t, small(1000))
	got := metric.MeasureLikeness(made, frauds(300, 1), frauds(100, 2))
	if got.Shape < 0.95 || got.Correlation < 0.95 || got.Detection > 0.7 || got.Novelty < 0.5 {
		t.Errorf("got %+v", got)
	}
	if rate := synth.MomentsOf(made).Mean[2]; math.Abs(rate-0.2) > 0.04 {
		t.Errorf("the flag is set in %v of the rows, want 0.2", rate)
	}
}

func TestThePlainGANLearnsFromItsDiscriminatorAlone(t *testing.T) {
	plain := func(steps int) float64 {
		g := small(steps)
		g.InstanceNoise, g.MomentWeight, g.Average, g.Marginals = 0, 0, false, false
		return metric.MeasureLikeness(augment(t, g), frauds(300, 1), frauds(50, 2)).Shape
	}
	if before, after := plain(1), plain(2000); before > 0.7 || after < 0.8 {
		t.Errorf("the shape went from %v to %v", before, after)
	}
}

// watch returns all that g reports on n frauds, and the rows that it makes.
func watch(t *testing.T, g *gan.GAN, n int) (reports []sdk.Progress, made sdk.Rows) {
	t.Helper()
	order := sdk.Order{Columns: []string{"risk", "amount", "flag"}, Frauds: frauds(n, 1), Count: 1000, Seed: 1}
	made, err := g.Augment(t.Context(), order, func(p sdk.Progress) { reports = append(reports, p) })
	if err != nil {
		t.Fatal(err)
	}
	return reports, made
}

func TestReportsEachEpochWithASampleEveryTenAndAtTheEnd(t *testing.T) {
	for n, want := range map[int][]int{20: {10, 20, 21}, 32 * 300: {10, 11}} {
		reports, _ := watch(t, small(3010), n)
		var sampled []int
		for i, p := range reports {
			if p.Step != i+1 || p.Steps != len(reports) || !(p.Figures["discriminator_loss"] > 0 && p.Figures["generator_loss"] > 0) {
				t.Errorf("%d frauds: report %d of %d is step %d of %d, with %v", n, i+1, len(reports), p.Step, p.Steps, p.Figures)
			}
			if p.Sample.N > 0 {
				sampled = append(sampled, p.Step)
			}
		}
		if !slices.Equal(sampled, want) {
			t.Errorf("%d frauds: the samples came at epochs %v, want %v", n, sampled, want)
		}
	}
}

func TestTheLastSampleIsLikeTheRowsThatAreMade(t *testing.T) {
	for _, steadied := range []bool{true, false} {
		g := small(1000)
		g.Average, g.Marginals = steadied, steadied
		reports, made := watch(t, g, 300)
		sample := reports[len(reports)-1].Sample
		if got := metric.MeasureLikeness(sample, made, made.Slice(0, 10)); sample.N != 300 || got.Shape < 0.9 || got.Correlation < 0.95 {
			t.Errorf("steadied is %v: got %d rows with %+v", steadied, sample.N, got)
		}
	}
}

func TestObjectsToEachWrongSetting(t *testing.T) {
	var got []string
	for _, problem := range (gan.Settings{Hidden: []int{8, 0}, Latent: -1, InstanceNoise: -1, MomentWeight: -1}).Validate() {
		got = append(got, problem.Path)
	}
	if want := []string{"hidden.1", "latent", "steps", "batch_size", "learning_rate", "instance_noise", "moment_weight"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
