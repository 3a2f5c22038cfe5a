package fraud

import "time"

// Record is all that is kept of one payment.
type Record struct {
	// Transaction's times are whole microseconds.
	Transaction
	// Stamped says that the payment came without a time, and was given that of its arrival.
	Stamped bool
	// Received differs between any two records, to the nanosecond.
	Received time.Time
	// Outcome is nil for a payment that was imported without a decision.
	Outcome *Outcome
	// Labels are in the order in which they came, so the last one stands.
	Labels []Label
}

// Position orders records: by the payment's time, and then as they were received. Both are
// nanoseconds since 1970.
type Position struct{ Time, Received int64 }

// Position returns the record's place in history.
func (r *Record) Position() Position { return Position{r.Time.UnixNano(), r.Received.UnixNano()} }

// Entry returns the record as a line of a log.
func (r *Record) Entry() Entry {
	e := Entry{Transaction: r.Transaction}
	if r.Outcome != nil {
		e.Decision = r.Outcome.Decision
	}
	if n := len(r.Labels); n > 0 {
		e.Label, e.LabelTime, e.LabelAuthor = r.Labels[n-1].Class, r.Labels[n-1].Time, r.Labels[n-1].Author
	}
	return e
}

// Label says what a payment turned out to be, and since when that has been known.
type Label struct {
	Class Decision
	Time  time.Time
	Author
}

// Author says who gave a label. Either part may be "".
type Author struct {
	// By is what the caller said, and Key names the API key that it came with.
	By, Key string
}

// Same reports whether two labels say the same. Their authors do not count, since a retry may
// come with another key.
func (l Label) Same(other Label) bool { return l.Class == other.Class && l.Time.Equal(other.Time) }

// Outcome is how a payment was decided.
type Outcome struct {
	Decision Decision
	// Rule names the rule that made the decision, or is "".
	Rule string
	// Probabilities follow [TwoClasses] or [ThreeClasses]. They are nil if there is no score.
	Probabilities []float32
	Stage         string
	Reasons       []Reason
	// Degraded names the scorers that failed, and Missing the inputs that the payment lacked.
	Degraded, Missing []string
	// Evidence is nil for a decision that was imported, and wherever it was not asked for.
	Evidence *Evidence
	// Challenger names the one that decided, or is "" for the policy's own scorer.
	Challenger string
	// Shadows come a moment after the rest, all at once.
	Shadows []Shadow
}

// Champion names the policy's own scorer, as a shadow of a challenger.
const Champion = "champion"

// Shadow is what a scorer or a rule that is on trial would have made of a payment.
type Shadow struct {
	Name     string
	Decision Decision
	// Score is missing if there is none, and Rule is as an [Outcome]'s.
	Score float32
	Rule  string
}

// Trial gives, for each payment of a log, what was recorded of one shadow and of the live decision.
// Either has no decision where nothing was.
type Trial struct {
	Name         string
	Shadow, Live func(row int) Shadow
	// Challenger names the one that made the live decision, if one did.
	Challenger func(row int) string
}

// Evidence is what a decision was made from.
type Evidence struct {
	Edition *Edition
	// Numbers and Texts are the values of the edition's features.
	Numbers []float32
	Texts   []string
}

// Edition is what all the decisions under one configuration have in common. It never changes.
type Edition struct {
	// Numbers and Texts name the features.
	Numbers, Texts []string
	// Models holds the digest of each scorer that has a model.
	Models map[string]string
}

// Reason is an input that moved a row's score, a rule that fired, or a branch of the
// scorer. Only one of those three names is set.
type Reason struct {
	Input, Rule, Branch string
	// Number is the value of the branch or input. It is missing for an input of text,
	// whose value is Text. That is "" for a word outside the vocabulary. For a rule,
	// Text is its conditions.
	Number float32
	Text   string
	// Effect is how much higher the score is, in log-odds, than without the input.
	Effect float32
}
