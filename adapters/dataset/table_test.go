package dataset

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
)

// withLabels makes a table of one column, x.
func withLabels(cells ...string) string { return "x,label\n" + strings.Join(cells, ",0\n") + ",0\n" }

func TestKindsOfColumn(t *testing.T) {
	for cells, want := range map[string]string{
		"1 NA null 2.5 -inf 1e999":                "1 NaN NaN 2.5 -3.4028235e+38 3.4028235e+38",
		"true no YES":                             "1 0 1",
		"yes no no unknown":                       `"yes" "no" "no" "unknown"`,
		"NA NO DE NULL":                           `"NA" "NO" "DE" ""`,
		"007 a b":                                 `"007" "a" "b"`,
		"4111111111111111 4222222222222":          `"4111111111111111" "4222222222222"`,
		"90071992547409910001 900719925474099301": `"90071992547409910001" "900719925474099301"`,
		"1709629200000 1709629260000":             "1.7096292e+12 1.7096292e+12",
		"192.168.100.200 172.168.100.201":         `"192.168.100.200" "172.168.100.201"`,
		"2024-03-05 2024-03-06":                   `"2024-03-05" "2024-03-06"`,
	} {
		table, err := readTable(t, withLabels(strings.Fields(cells)...), Options{})
		must(t, err)
		equal(t, strings.TrimSpace(strings.ReplaceAll(spell(table), " #0\n", " ")), want)
	}
}

func TestTextAmongNumbers(t *testing.T) {
	for want, content := range map[string]string{
		`data:2: column "x": "?" is not a number`:        withLabels("?", "1", "2"),
		`data:4: column "x": "?" is not a number`:        withLabels("1", "2", "?"),
		`data:2: column "x": "$5" is not a number`:       withLabels("$5", "$6"),
		`data:2: column "x": "1.50 EUR" is not a number`: withLabels("1.50 EUR", "2.50 EUR"),
		`data:3: column "x": "Caf�" is not UTF-8`:        withLabels("Bar", "Caf\xe9"),
		`data:2: column "b": "y" is not a number`:        "a,b,label\n1,y,0\nx,2,0\n3,4,1\n",
		`data:25002: column "x": "?" is not a number`:    "x,label\n" + strings.Repeat("1.5"+padding+",0\n", 25_000) + "?,1\n",
	} {
		_, err := readTable(t, content, Options{})
		wantError(t, err, want)
	}
}

func TestTextThatStartsLate(t *testing.T) {
	table, err := readTable(t, "x,label\n12,1\n"+strings.Repeat("NA"+padding+",0\n", 25_000)+"a,1\nb,0\n", Options{})
	must(t, err)
	x := table.Columns[0].Text
	equal(t, [3]string{x.At(0), x.At(1), x.At(table.N - 1)}, [3]string{"12", "NA", "b"})
}

func TestKeyThatStartsLate(t *testing.T) {
	content := strings.Repeat(`{"x":1,"label":0}`+padding+"\n", 10_000) + `{"x":1,"y":2,"label":1}`
	_, err := readTable(t, content, Options{})
	wantError(t, err, `data:10001: the key "y" is not in the first lines`)

	payments := strings.Repeat(`{"time":"2024-03-05","account":"a","amount":1}`+padding+"\n", 10_000) + `{"time":"2024-03-05","account":"a","amount":1,`
	_, err = readLog(t, payments+`"note":"x"}`, Options{})
	must(t, err)
	_, err = readLog(t, payments+`"device":"x"}`, Options{})
	wantError(t, err, `data:10001: the key "device"`)
}

func TestChoosingColumns(t *testing.T) {
	table, err := readTable(t, "Time,amount,class,Outcome\n1,2,3,0\n", Options{Label: "outcome", Ignore: []string{"time"}})
	must(t, err)
	equal(t, spell(table)+table.Labels.Column, "2 3 #0\nOutcome")

	const content = "amount,Class,isFraud\n1,0,0\n"
	for want, opts := range map[string]Options{
		`--label: there is no column "Klass"; did you mean "Class"?`:    {Label: "Klass"},
		`--ignore: there is no column "amout"; did you mean "amount"?`:  {Ignore: []string{"amout"}},
		`both "Class" and "isFraud" could hold the labels; choose one `: {},
	} {
		_, err := readTable(t, content, opts)
		wantError(t, err, want)
	}
	_, err = readTable(t, "a,TX_FRAUD,b\n1,0,2\n", Options{})
	wantError(t, err, "--label TX_FRAUD")
	_, err = readTable(t, "a,label\n", Options{})
	wantError(t, err, "no rows")
}

// labelled makes a table with the given labels, where _ is an empty one.
func labelled(labels string) string {
	return "x,label\n1," + strings.ReplaceAll(strings.Join(strings.Fields(labels), "\n1,"), "_", "") + "\n"
}

func TestLabels(t *testing.T) {
	for _, c := range []struct{ labels, positive, want string }{
		{"1 0 1.0 true Yes no FRAUD Genuine legit _ NA", "", "[legitimate fraudulent] [1 0 1 1 1 0 1 0 0 -1 -1]"},
		{"0 Review fraudulent", "", "[legitimate review fraudulent] [0 1 2]"},
		{"0 review fraudulent", "1", "[legitimate review fraudulent] [0 1 2]"},
		{"0 0", "", "[legitimate fraudulent] [0 0]"},
		{"10 2 1 1.0 _", "", "[1 2 10] [2 1 0 0 -1]"},
		{"0 1 2", "", "[0 1 2] [0 1 2]"},
		{"dog Cat cat none", "", "[Cat dog none] [1 0 0 2]"},
		{"3 1.0 2 _", "1", "[legitimate fraudulent] [0 1 0 -1]"},
		{"0 1", "0", "[legitimate fraudulent] [1 0]"},
		{"paid Chargeback", "chargeback", "[legitimate fraudulent] [0 1]"},
	} {
		table, err := readTable(t, labelled(c.labels), Options{Positive: c.positive})
		must(t, err)
		equal(t, fmt.Sprint(table.Labels.Classes, table.Labels.Of), c.want)
	}
}

func TestBadLabels(t *testing.T) {
	var many strings.Builder
	for n := range 200 {
		fmt.Fprint(&many, n, " ")
	}
	for _, c := range []struct{ labels, positive, want string }{
		{"yes no maybe", "", `data:4: column "label": "maybe" does not belong among the labels`},
		{"? 0 1", "", `data:2: column "label": "?" does not belong`},
		{"1 2 3 ?", "", `data:5: column "label": "?" does not belong`},
		{strings.Repeat("0 1 ", 20) + "11", "", `data:42: column "label": "11" does not belong`},
		{"a b", "c", `--positive: no row has "c" in column "label", which holds "a", "b"`},
		{many.String(), "", "more than 100 different values"},
	} {
		_, err := readTable(t, labelled(c.labels), Options{Positive: c.positive})
		wantError(t, err, c.want)
	}
}

func TestLabelsIntoGivenClasses(t *testing.T) {
	for _, c := range []struct {
		labels, positive string
		classes          fraud.Classes
		want             string
	}{
		{"no review yes _", "", fraud.TwoClasses(), "#0 #0 #1 #-1"},
		{"0 1", "", fraud.ThreeClasses(), "#0 #2"},
		{"2 3 1", "1", fraud.TwoClasses(), "#0 #0 #1"},
		{"true false", "1", fraud.TwoClasses(), "#1 #0"},
		{"2.0 CAT", "", fraud.Classes{"1", "2", "cat"}, "#1 #2"},
	} {
		rows, err := streamed(t, labelled(c.labels), Options{Positive: c.positive}, nil, c.classes)
		must(t, err)
		equal(t, strings.Join(strings.Fields(rows), " "), c.want)
	}
	_, err := streamed(t, labelled("0 maybe"), Options{}, nil, fraud.TwoClasses())
	wantError(t, err, `data:3: column "label": "maybe" is not a label`)
	_, err = streamed(t, labelled("cat cow"), Options{}, nil, fraud.Classes{"cat", "dog"})
	wantError(t, err, `data:3: column "label": "cow" is not one of the classes "cat", "dog"`)
}
