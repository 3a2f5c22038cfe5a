package dataset

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/fraudd/fraudd/core/fraud"
)

const (
	clean     = "v,amount,shop,label\n-0.25,1234.5,Café Zoë,0\n1.125,2000,\"O'Neil, Sons\",1\n3,,NA,0\n"
	cleanRows = "-0.25 1234.5 \"Café Zoë\" #0\n1.125 2000 \"O'Neil, Sons\" #1\n3 NaN \"NA\" #0\n"
)

var cleanFields = []fraud.Field{{Name: "v"}, {Name: "amount"}, {Name: "shop", Text: true}}

func savedOtherwise(t testing.TB) map[string]string {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	rows := func(format string) string {
		return fmt.Sprintf(format, "v,amount,shop,label", "-0.25,1234.5,Café Zoë,0", `1.125,2000,"O'Neil, Sons",1`, "3,,NA,0")
	}
	return map[string]string{
		"clean":            clean,
		"gzip":             zipped(clean),
		"two gzip members": zipped(clean[:30]) + zipped(clean[30:]),
		"BOM":              "\ufeff" + clean,
		"UTF-16":           utf16,
		"CRLF":             rows("%s\r\n%s\r\n%s\r\n%s\r\n"),
		"CR":               rows("%s\r%s\r%s\r%s\r"),
		"no last line end": rows("%s\n%s\r\n%s\n%s"),
		"empty rows":       rows("\n%s\n\n%s\n  \n%s\n,,,\n%s\n\n,,,\n"),
		"title":            "Payments, March\n\n" + clean,
		"padded title":     "Payments,,,\nExported,2024-03-31,,\n,,,\n" + clean,
		"export details":   "Exported by,Finance\nRows,3\nFrom,2024-03-01\nTo,2024-03-31\n" + clean,
		"wordy title":      "Payments, refunds, fees, and, more, besides\n" + clean,
		"title as wide":    "Payments, refunds, fees, more\n\n" + clean,
		"sep line":         "sep=,\n" + clean,
		"index":            rows(",%s\n0,%s\n1,%s\n2,%s\n"),
		"R row names":      rows("%s\n1,%s\n2,%s\n3,%s\n"),
		"ends in commas":   rows("%s,\n%s,\n%s,\n%s,\n"),
		"only rows do":     rows("%s\n%s,\n%s,\n%s,\n"),
		"only header does": rows("%s,\n%s\n%s\n%s\n"),
		"semicolons":       "v;amount;shop;label\n-0,25;1234,5;Café Zoë;0\n1,125;2000;O'Neil, Sons;1,0\n3;;NA;0\n",
		"thousands points": "v;amount;shop;label\n-0,25;1.234,5;Café Zoë;0\n1,125;2.000;O'Neil, Sons;1\n3;;NA;0\n",
		"thousands commas": "v,amount,shop,label\n-0.25,\"1,234.5\",Café Zoë,0\n1.125,\"2,000\",\"O'Neil, Sons\",1\n3,,NA,0\n",
		"tabs":             "v\tamount\tshop\tlabel\n-0.25\t1 234.5\tCafé Zoë\t0\n1.125\t2 000\tO'Neil, Sons\t1\n3\t\tNA\t0\n",
		"pipes":            "v|amount|shop|label\n-0.25|1234.5|Café Zoë|0\n1.125|2000|O'Neil, Sons|1\n3|NULL|NA|0\n",
		"single quotes":    "'v','amount','shop','label'\n'-0.25','1234.5','Café Zoë','0'\n'1.125','2000','O''Neil, Sons','1'\n'3','','NA','0'\n",
		"spaces":           "v , amount, shop, label\n-0.25, 1234.5 , Café\u00a0Zoe\u0308 , 0\n1.125, 2e3, \"O'Neil, Sons\" , 1\n3, #N/A, NA, 0\n",
		"order and case":   "Label,SHOP,Amount,V\nno,Café Zoë,1234.5,−0.25\nYes,\"O'Neil, Sons\",2000,+1.125\nFALSE,NA,NaN,3.0\n",
		"JSON lines": `{"v":-0.25,"amount":1234.5,"shop":"Caf\u00e9 Zoë","label":false}` + "\r\n\n" +
			`{"label":"fraud","shop":"O'Neil, Sons","amount":"2000","v":1.125,"more":[1]}` + "\n" + `{"v":3,"shop":"NA","label":0}`,
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, content := range savedOtherwise(t) {
		t.Run(name, func(t *testing.T) {
			rows, err := streamed(t, content, Options{}, cleanFields, fraud.TwoClasses())
			must(t, err)
			equal(t, rows, cleanRows)
		})
	}
}

func TestHeaders(t *testing.T) {
	for content, want := range map[string]string{
		",a,label\n0,5,1\n":                               "unnamed_1 a label",
		"\"a\",\"label\"\n\"x\",5,1\n\"w\",6,0\n":         "unnamed_1 a label",
		"0,1,2,label\n0.5,0.25,3,1\n":                     "0 1 2 label",
		"id,2023,2024,size,label\n1,2,3,4,0\n":            "id 2023 2024 size label",
		"Money,,Other,\na,b,c,label\n1,2,3,0\n":           "a b c label",
		"Source,bank\n\namount,label\n1,0\n":              "amount label",
		"amount\n1\n2\n":                                  "amount",
		"a,A\n1,2\n":                                      "a A",
		"a,note\n1,x;y;z\n2,u;v;w\n":                      "a note",
		"shop,town\nx,y\nu,v\n":                           "shop town",
		`{"a":{"b":1,"c":{"d":2}}}` + "\n" + `{"e":null}`: "a.b a.c.d e",
	} {
		f, err := open(t, content, Options{})
		must(t, err)
		equal(t, strings.Join(f.Columns(), " "), want)
	}
}

func TestBadFiles(t *testing.T) {
	many := strings.Repeat("1.5,2.5"+padding+",0\n", 25_000)
	whole := zipped("a,b,label\n" + many)
	for name, c := range map[string]struct{ content, want string }{
		"empty":              {"", "data: is empty"},
		"blank":              {"\n \n,,\n", "data: is empty"},
		"no header":          {"1.5,2,0\n3,4,1\n", "data:1: there is no header"},
		"title, no header":   {"Payments\n1.5,2,0\n3,4,1\n", "there is no header"},
		"duplicate":          {"Title\n\na,b,a,label\n1,2,3,0\n", `data:3: columns 1 and 3 are both called "a"`},
		"missing":            {"a,bb,label\n1,2,0\n", `data: column "b" is missing`},
		"all missing":        {"a b label\n1 2 0\n", `columns "a", "b" are missing; the only column is "a b label"`},
		"short row":          {"a,b,label\n1,2,0\n\n3,1\n", "data:4: the header has 3 fields but this row has 2"},
		"short rows":         {"a;b;label\n1,5;2,5;0\n1,5;2,5;1\n1,5;2,5;1\n1,5;2,5\n1,5;2,5\n", "data:5: the header has 3 fields"},
		"two tables":         {"a,b,label\n1,2,0\n\na,b,label\n3,4,1\n", `data:4: column "a": "a" is not a number`},
		"long row":           {"a,b,label\n1,2,0\n3,4,5,1\n", "data:3: the header has 3 fields but this row has 4"},
		"one long row":       {"a,b,label\n1,2,5,0\n", "data:2: the header has 3 fields"},
		"bare decimal comma": {"a,b,label\n7,2,5,0\n8,3,25,1\n", "data:2: the header has 3 fields"},
		"text":               {"a,b,label\n1,12.50 EUR,0\nx,2,0\n", `data:2: column "b": "12.50 EUR" is not a number`},
		"text far down":      {"a,b,label\n" + many + "1,?,0\n", `data:25002: column "b": "?" is not a number`},
		"after a line break": {"a,b,c,label\n1,2,\"x\ny\",0\n1,z,,0\n", `data:4: column "b"`},
		"ambiguous comma":    {"a,b,label\n1,\"1,234\",0\n", `data:2: column "b": "1,234" is ambiguous`},
		"ambiguous point":    {"a;b;label\n1;1.234;0\n", `data:2: column "b": "1.234" is ambiguous`},
		"open quote":         {"a,b,label\n1,2,0\n1,\"2,0\n3,4,1\n", "data:3: a quote is opened and never closed"},
		"open quote at top":  {"\"a,b,label\n1,2,0\n", "data:1: a quote is opened"},
		"open quote, long":   {"a,b,label\n1,\"2,0\n" + many + many, "data:2: the row is longer than the limit of 4 MiB"},
		"stray quote":        {"a,b,label\n1,\"2\"x,0\n", "data:2: a quote is not closed at the end of its field"},
		"endless line":       {strings.Repeat("a", 5*maxLine), "data:1: the row is longer than the limit"},
		"totals":             {"shop,a,b,label\nx,1,2,0\nTotal,1,2,\n", `data:3: column "shop": "Total" starts a last row`},
		"cut-off gzip":       {whole[:len(whole)*2/3], "the gzip data is cut off or damaged"},
		"gzip without end":   {whole[:len(whole)-4], "the gzip data is cut off or damaged"},
		"gzip magic only":    {gzipMagic, "the gzip data is cut off or damaged"},
		"spreadsheet":        {"PK\x03\x04\x14\x00\x06\x00", "is not CSV, JSON lines or Parquet"},
		"Latin-1 name":       {"a,b,\xe9\n1,2,3\n", "data:1: the name of column 3 is not UTF-8"},
		"JSON array":         {`[{"a":1}]`, "holds a JSON array"},
		"JSON cut off":       {`{"a":1,"b":2,"label":0}` + "\n" + `{"a":1,"b`, "data:2: "},
		"JSON key twice":     {`{"a":1,"b":2,"a":3,"label":0}`, `data:1: the key "a" occurs twice`},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := streamed(t, c.content, Options{}, numeric("a", "b"), fraud.TwoClasses())
			wantError(t, err, c.want)
		})
	}
}

func TestNoFile(t *testing.T) {
	_, err := Open(filepath.Join(t.TempDir(), "gone.csv"), nil, Options{})
	wantError(t, err, "gone.csv: no such file")
	_, err = Open(t.TempDir(), nil, Options{})
	wantError(t, err, "is a folder")
}

func TestMessagesHideCardNumbers(t *testing.T) {
	for _, content := range []string{
		"a\n4111111111111111x\n", "a\ncard 4111 1111 1111 1111 12/29\n", "a\nno.4111-1111-1111-1111\n", `{"a":4111111111111111,`,
	} {
		_, err := streamed(t, content, Options{}, numeric("a"), nil)
		wantError(t, err, "[card number]")
		if _, message, _ := strings.Cut(err.Error(), "data:"); strings.Contains(message, "1111") {
			t.Errorf("%v shows a card number", err)
		}
	}
}

// Blocks must be cut between records, wherever quotes and line breaks fall.
func TestQuotedTextAcrossBlocks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var content, want strings.Builder
	w := csv.NewWriter(&content)
	must(t, w.Write([]string{"n", "note"}))
	for n := 0; content.Len() < 3*blockSize; n++ {
		note := []byte{'<'}
		for range random.IntN(200) {
			note = append(note, "ab,\"\n; "[random.IntN(7)])
		}
		note = append(note, '>')
		must(t, w.Write([]string{fmt.Sprint(n), string(note)}))
		fmt.Fprintf(&want, "%d %q\n", n, note)
	}
	w.Flush()
	rows, err := streamed(t, content.String(), Options{}, []fraud.Field{{Name: "n"}, {Name: "note", Text: true}}, nil)
	must(t, err)
	if rows != want.String() {
		t.Error("the rows differ from those written")
	}
}
