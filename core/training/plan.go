package training

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/scoring"
)

// Options say how data is to be used.
type Options struct {
	Shares Shares
	Seed   uint64
	// LegitWeight is how many real legitimate rows each one in the data stands for.
	LegitWeight float64
	// Refit trains the final model on all rows, after the split one has been judged.
	Refit bool
	// Period chooses the rows of a log.
	Period scoring.Period
	// Keep names columns that become inputs even if they look unfit.
	Keep []string
	// Ignored names the columns that were not even read.
	Ignored []string
	// Unsupervised accepts data in which no fraud is known.
	Unsupervised bool
}

// Plan is data made ready for any number of trainers.
type Plan struct {
	Schema  scoring.Schema
	Omitted []Omission
	// Rows and Labels cover all of the data, and Split indexes them.
	Rows   fraud.Rows
	Labels *fraud.Labels
	Split  Split
	// FewReviews says that the rows labelled review were too few to learn from, and
	// count as legitimate.
	FewReviews bool

	data    Data
	opts    Options
	history *History
	origin  scoring.Origin
	// columns are the inputs before encoding.
	columns []fraud.Column
	// inputsAsTrained is the part of a baseline that all the plan's models share.
	inputsAsTrained func() map[string]*metric.Distribution
	// made holds the new frauds of each run, or is nil.
	made []fraud.Rows
}

// ErrNoTimes refuses a period for data that has no times.
var ErrNoTimes = errors.New("--from and --until choose rows of a log, but this is a table; --map names a log's time, account and amount")

// Prepare splits the data, chooses its inputs by the training rows, and encodes it.
func Prepare(data Data, opts Options) (*Plan, error) { return prepare(data, opts, nil) }

// prepare shares the rows of an earlier plan of the same data, if they are encoded alike.
func prepare(data Data, opts Options, earlier *Plan) (*Plan, error) {
	p := &Plan{
		data:    data,
		opts:    opts,
		Labels:  data.Table.Labels,
		history: data.History,
		origin:  scoring.Origin{Seed: opts.Seed, Split: opts.Shares, Refit: opts.Refit, LegitWeight: opts.LegitWeight},
	}
	switch {
	case data.History != nil:
		p.origin.Log = &scoring.LogOrigin{Chosen: opts.Period, LabelDelay: data.History.LabelDelay, Always: []string{}}
	case !opts.Period.IsZero():
		return nil, ErrNoTimes
	}
	if opts.Unsupervised && knowsNoFraud(p.Labels) {
		p.doWithoutLabels(data.Table.N)
	}
	var err error
	if err := p.divide(); err != nil {
		return nil, err
	}
	if err := p.chooseSchema(data.Table.Columns, opts); err != nil {
		return nil, err
	}
	if earlier != nil && earlier.Schema.Layout().Equal(p.Schema.Layout()) {
		p.Rows = earlier.Rows
	} else if p.Rows, err = scoring.NewEncoder(p.Schema).Encode(data.Table); err != nil {
		return nil, err
	}

	p.columns, p.inputsAsTrained = inputColumns(data.Table.Columns, p.Schema.Inputs), sync.OnceValue(p.inputBaseline)

	p.origin.Digest = digestOf(p.Rows, p.Labels.Of)
	if p.history != nil {
		p.origin.Log.Learned = p.history.period(p.Split.learned(opts.Refit))
	}
	return p, nil
}

// Unlabelled reports whether the plan does without labels.
func (p *Plan) Unlabelled() bool { return p.origin.Unlabelled }

// divide splits the rows, and sees that every class can be learned.
func (p *Plan) divide() (err error) {
	if p.Split, err = split(p.Labels, p.history, &p.origin); err != nil {
		return err
	}
	if p.origin.Unlabelled {
		return p.checkEnoughUnlabelled()
	}
	if slices.Equal(p.Labels.Classes, fraud.ThreeClasses()) && countClasses(p.Split.Train, p.Labels)[review] < fewestOfClass {
		p.Labels, p.FewReviews = recode(p.Labels, fraud.TwoClasses()), true
		return p.divide()
	}
	return p.checkClasses()
}

// chooseSchema screens a table's columns. A log's were declared, and count unless they are constant.
func (p *Plan) chooseSchema(columns []fraud.Column, opts Options) (err error) {
	p.Schema.Classes = p.Labels.Classes
	if p.history != nil {
		if len(opts.Keep) > 0 {
			return errors.New("--keep is for a table; a log takes more inputs with feature blocks, or --map features.NAME=COL")
		}
		return p.chooseFeatures(columns)
	}
	p.Schema.Inputs, p.Omitted, err = chooseInputs(columns, p.Labels, p.Split.Train, opts.Keep)
	if p.Labels.Column != "" {
		p.Schema.Unused = []string{p.Labels.Column}
	}
	p.Schema.Unused = append(p.Schema.Unused, opts.Ignored...)
	for _, o := range p.Omitted {
		p.Schema.Unused = append(p.Schema.Unused, o.Column)
	}
	return err
}

// fewestOfClass is the least that leaves every fold something to learn from.
const fewestOfClass = 3

func (p *Plan) checkClasses() error {
	all := countClasses(p.Split.learned(true), p.Labels)
	where := "the data"
	if p.Labels.Column != "" {
		where = fmt.Sprintf("column %q", p.Labels.Column)
	}
	total := 0
	for _, n := range all {
		total += n
	}
	if total == 0 {
		if p.history != nil {
			return errors.New("no payment is left to learn from; check the labels, --from, --until and --label-delay")
		}
		return fmt.Errorf("%s: no row has a label", where)
	}
	if only := slices.Index(all, total); only >= 0 {
		return fmt.Errorf("%s: all %d labelled rows are %q; training needs at least two classes", where, total, p.Labels.Classes[only])
	}
	for class, n := range countClasses(p.Split.Train, p.Labels) {
		if n < fewestOfClass {
			return fmt.Errorf("%s: too few rows are %q: %d in all and %d among the training rows, which need at least %d; add data, or raise the training share of --split",
				where, p.Labels.Classes[class], all[class], n, fewestOfClass)
		}
	}
	return nil
}

// examples copies the given rows, with their labels.
func (p *Plan) examples(rows []int) fraud.Examples {
	return fraud.Examples{Rows: p.Rows.Pick(rows), Labels: pick(p.Labels.Of, rows)}
}

// Job returns what a trainer is given to learn from those rows.
func (p *Plan) Job(train, validation []int) fraud.Job {
	return fraud.Job{
		Layout:      p.Schema.Layout(),
		Train:       p.examples(train),
		Validation:  p.examples(validation),
		Seed:        p.origin.Seed,
		LegitWeight: p.origin.LegitWeight,
	}
}

func pick[T int | int32 | float32](values []T, rows []int) []T {
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = values[row]
	}
	return picked
}
