package classifier_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/classifier"
	"github.com/fraudd/fraudd/plugins/internal/classifier/classifiertest"
	"github.com/fraudd/fraudd/plugins/internal/nn"
)

func TestARehearsalLeavesOutMadeRows(t *testing.T) {
	job := classifiertest.WithCopies(classifiertest.Clusters(100, 2, 2), 150)
	job.Validation = fraud.Examples{}
	course, err := classifier.NewCourse(classifier.DefaultRecipe(), job, func() int { return 1 }, nil)
	if err != nil {
		t.Fatal(err)
	}
	var sizes []int
	var shares []float64
	_, err = classifier.Follow(course, func(train, validation classifier.Sample, last int) (struct{}, int, error) {
		sizes, shares = append(sizes, train.Len(), validation.Len()), append(shares, course.RealShare(train))
		return struct{}{}, last, nil
	})
	if err != nil || !slices.Equal(sizes, []int{80, 20, 250, 0}) || !slices.Equal(shares, []float64{1, 0.25}) {
		t.Errorf("the runs had %v rows, and %v of their frauds were real: %v", sizes, shares, err)
	}
}

func TestOneScoreForAllRowsIsRefusedOnlyAfterLargeSteps(t *testing.T) {
	varied, constant := classifiertest.Clusters(100, 2, 2), classifiertest.Clusters(100, 2, 2)
	clear(constant.Train.Rows.Numbers)
	for name, c := range map[string]struct {
		job     fraud.Job
		rate    float64
		refused bool
	}{
		"large steps":     {varied, 50, true},
		"the usual steps": {varied, classifier.DefaultRecipe().LearningRate, false},
		"constant inputs": {constant, 50, false},
	} {
		course, err := classifier.NewCourse(classifier.Recipe{Epochs: 1, LearningRate: c.rate}, c.job, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		_, err = course.Fit(classifier.Dense(nn.NewMLP(2, []int{4}, 2)))
		if (err != nil) != c.refused || c.refused && !strings.Contains(err.Error(), "lower learning_rate (50)") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
