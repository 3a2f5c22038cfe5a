package dataset

import (
	"encoding/csv"
	"errors"
	"iter"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/fraudd/fraudd/core/fraud"
)

func recordsOf(records ...*fraud.Record) iter.Seq2[*fraud.Record, error] {
	return func(yield func(*fraud.Record, error) bool) {
		for _, r := range records {
			if !yield(r, nil) {
				return
			}
		}
	}
}

func readsBack(t *testing.T, records ...*fraud.Record) (written string) {
	t.Helper()
	var content strings.Builder
	must(t, WriteRecords(&content, recordsOf(records...)))
	log, err := readLog(t, content.String(), Options{})
	if err != nil || log.Len() != len(records) {
		t.Errorf("%v, from\n%.600s", err, &content)
		return content.String()
	}
	for i, r := range records {
		if diff := cmp.Diff(r.Entry(), log.At(i)); diff != "" {
			t.Error(diff)
		}
	}
	return content.String()
}

var noon = time.Date(2025, 3, 4, 12, 0, 0, 1000, time.UTC)

func TestAwkwardTextReadsBack(t *testing.T) {
	var records []*fraud.Record
	for _, s := range []string{
		"=1+1", "@x", "-2+3", "+4420", "-", "'", "'=x", "''=x", "'t Hoekje", "'a'", `"`, `a "b", c`, `\"`, "a;b;c;d", "a\tb", "a|b", "two\nlines", "two\r\nlines", "#1", "sep=;",
		"12345678901234567890123", "007", "1.5E+10", "1,5e+10", "1042,0", "1e5", "1.50", "NA", "None", "true", "Zoë 金額", strings.Repeat("x", 256),
	} {
		r := &fraud.Record{Transaction: fraud.Transaction{
			ID: s, Account: s, Amount: -0.1, Time: noon, Currency: s, Merchant: s, Category: s, Country: s, HomeCountry: s, Device: s, Attributes: map[string]string{"note": s},
		}}
		readsBack(t, r)
		records = append(records, r)
	}
	rows, err := csv.NewReader(strings.NewReader(readsBack(t, records[:3]...))).ReadAll()
	must(t, err)
	for _, row := range rows[1:] {
		for _, cell := range row {
			if strings.IndexAny(cell, "=@+-") == 0 && cell != "-0.1" {
				t.Errorf("a spreadsheet would run %q", cell)
			}
		}
	}
	readsBack(t, records...)
}

func TestExtrasOutcomesAndLabelsReadBack(t *testing.T) {
	record := func(amount float64, o *fraud.Outcome, labels ...fraud.Label) *fraud.Record {
		return &fraud.Record{Transaction: fraud.Transaction{ID: "1", Account: "a", Amount: amount, Time: noon}, Outcome: o, Labels: labels}
	}
	ruled := record(1e21, &fraud.Outcome{Decision: fraud.Review, Rule: "large", Stage: "kestrel", Probabilities: []float32{0.75, 0.25}},
		fraud.Label{Class: fraud.Legitimate, Time: noon}, fraud.Label{Class: fraud.Fraudulent, Time: noon.Add(time.Hour)})
	ruled.Attributes = map[string]string{"Channel": "web", "score": "x", "label": "y", "a,b;\"c\"": "z", "=x": "w", "a+b": "v", "a.b": "u"}
	ruled.Features = map[string]float32{"score": 7.038531e-26, "amount": math.MaxFloat32, "tiny": math.SmallestNonzeroFloat32}
	if got := readsBack(t, record(0.1+0.2, nil), record(5e-324, &fraud.Outcome{Decision: fraud.Legitimate}), ruled); !strings.Contains(got, ",review,0.25,kestrel,large,") {
		t.Errorf("the outcome is not in\n%s", got)
	}
	readsBack(t, record(1, &fraud.Outcome{Decision: fraud.Fraudulent}))
	readsBack(t)
}

func TestWriteRecordsPassesOnAFailure(t *testing.T) {
	broken := errors.New("the store is broken")
	for failing := range 2 {
		pass := -1
		err := WriteRecords(new(strings.Builder), func(yield func(*fraud.Record, error) bool) {
			if pass++; pass == failing {
				yield(nil, broken)
			}
		})
		wantError(t, err, broken.Error())
	}
}

func TestDecisionsAndCardsInALog(t *testing.T) {
	log, err := readLog(t, "time,account,amount,Decision\n2025-01-01,4111 1111 1111 1111,1,Review\n2025-01-01,4111111111111111,1,approved\n2025-01-01,12-34,1,\n", Options{})
	must(t, err)
	var got []string
	for _, e := range entriesOf(log) {
		got = append(got, e.Account+":"+string(e.Decision)+":"+string(e.Label))
	}
	equal(t, strings.Join(got, " "), "4111111111111111:review: 4111111111111111:: 12-34::")
}

func TestAuthorsAreFoundInAnySpellingAndAreNoInputsOfATable(t *testing.T) {
	want := fraud.Author{By: "=early", Key: "desk"}
	log, err := readLog(t, "time,account,amount,label,Label By,LABEL_KEY\n2025-01-01,a,1,fraud,'=early,desk\n", Options{})
	must(t, err)
	equal(t, log.At(0).LabelAuthor, want)

	var export strings.Builder
	record := func(class fraud.Decision) *fraud.Record {
		return &fraud.Record{Transaction: fraud.Transaction{Account: "a", Time: noon}, Labels: []fraud.Label{{Class: class, Time: noon, Author: want}}}
	}
	must(t, WriteRecords(&export, recordsOf(record(fraud.Legitimate), record(fraud.Fraudulent))))
	file, err := Open("-", strings.NewReader(export.String()), Options{})
	must(t, err)
	defer file.Close()
	table, err := file.Table(t.Context())
	must(t, err)
	equal(t, table.Columns[len(table.Columns)-1].Name, "rule")
}

func TestWriteRecordsWritesWhatWasThereAtItsStart(t *testing.T) {
	record := func(id string) *fraud.Record {
		return &fraud.Record{Transaction: fraud.Transaction{ID: id, Account: "a", Time: noon, Attributes: map[string]string{id: "x"}}}
	}
	// Each range sees the next of these.
	write := func(moments ...[]*fraud.Record) (string, error) {
		var content strings.Builder
		err := WriteRecords(&content, func(yield func(*fraud.Record, error) bool) {
			now := moments[0]
			moments = moments[1:]
			recordsOf(now...)(yield)
		})
		return content.String(), err
	}
	old, late := record("old"), record("late")
	content, err := write([]*fraud.Record{old}, []*fraud.Record{old, late})
	if err != nil || !strings.Contains(content, "\nold,") || strings.Count(content, "\n") != 2 {
		t.Errorf("%v, and\n%s", err, content)
	}
	_, err = write([]*fraud.Record{old, late}, []*fraud.Record{late})
	wantError(t, err, "run it again")
}
