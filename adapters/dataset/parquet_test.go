package dataset

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
)

func asParquet[Row any](t testing.TB, rows []Row, options ...parquet.WriterOption) string {
	t.Helper()
	var out bytes.Buffer
	if err := parquet.Write(&out, rows, options...); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

type parquetRow struct {
	Index  int64    `parquet:"__index_level_0__"`
	X      *float64 `parquet:"x,optional"`
	Y      float32  `parquet:"y"`
	Count  uint32   `parquet:"count"`
	Price  int64    `parquet:"price,decimal(3:12)"`
	Shop   *string  `parquet:"shop,optional,dict"`
	Online bool     `parquet:"online"`
	Label  int32    `parquet:"label"`
}

func parquetRows(n int) (rows []parquetRow, spelt string) {
	var want strings.Builder
	for i := range n {
		row := parquetRow{Y: float32(i), Count: 1 << 31, Price: -1234, Online: i%2 == 1, Label: int32(i % 2)}
		x, shop := "NaN", ""
		if i%3 > 0 {
			x, shop = fmt.Sprint(i, ".5"), fmt.Sprint("shop", i%7)
			row.X, row.Shop = new(float64(i)+0.5), &shop
		}
		rows = append(rows, row)
		fmt.Fprintf(&want, "%s %d 2.1474836e+09 -1.234 %q %d #%d\n", x, i, shop, i%2, i%2)
	}
	return rows, want.String()
}

func TestParquetTable(t *testing.T) {
	rows, want := parquetRows(30_000)
	content := asParquet(t, rows, parquet.MaxRowsPerRowGroup(7001), parquet.PageBufferSize(4000), parquet.Compression(&parquet.Snappy))
	fromFile, err := open(t, content, Options{})
	must(t, err)
	fromPipe, err := Open("-", strings.NewReader(zipped(content)), Options{})
	must(t, err)
	defer fromPipe.Close()
	for _, f := range []*File{fromFile, fromPipe} {
		table, err := f.Table(t.Context())
		must(t, err)
		if spell(table) != want {
			t.Errorf("%s: the rows differ from those written", f.Name())
		}
	}
	done, total := fromFile.Progress()
	equal(t, done, total)
}

func TestParquetTimes(t *testing.T) {
	type payment struct {
		Time    time.Time `parquet:"time,timestamp(microsecond)"`
		Local   time.Time `parquet:"label_time,timestamp(millisecond:local)"`
		Opened  int32     `parquet:"account_opened,date"`
		Account int64     `parquet:"account"`
		Amount  float64   `parquet:"amount"`
	}
	at, zone := time.Date(2024, 3, 5, 9, 0, 0, 5e6, time.UTC), time.FixedZone("east", 3600)
	log, err := readLog(t, asParquet(t, []payment{{at, at, -1, 1<<62 + 1, 57.16}}), Options{Timezone: zone})
	must(t, err)
	e := log.At(0)
	equal(t, fmt.Sprint(e.Time, e.LabelTime, e.AccountOpened, " "+e.Account+" ", e.Amount),
		"2024-03-05 10:00:00.005 +0100 east 2024-03-05 09:00:00.005 +0100 east 1969-12-31 00:00:00 +0100 east 4611686018427387905 57.16")
}

func TestBadParquet(t *testing.T) {
	type odd struct {
		X     string  `parquet:"x"`
		Tags  []int32 `parquet:"tags,list"`
		Label bool    `parquet:"label"`
	}
	content := asParquet(t, []odd{{X: "1"}, {X: "?"}, {X: "2"}})
	_, err := readTable(t, content, Options{})
	wantError(t, err, `column "tags" holds lists; leave it out with --ignore`)
	_, err = readTable(t, content, Options{Ignore: []string{"tags"}})
	wantError(t, err, `data: row 2: column "x": "?" is not a number`)
	_, err = readTable(t, content[:len(content)-20], Options{})
	wantError(t, err, "data: the Parquet data is cut off or damaged")
}

func TestDamagedParquetPagesAreRefused(t *testing.T) {
	rows, want := parquetRows(2000)
	whole := asParquet(t, rows)
	random := rand.New(rand.NewPCG(9, 10))
	refused := 0
	for range 50 {
		content := []byte(whole)
		content[len(content)/4+random.IntN(len(content)/2)] ^= 0x10
		if table, err := readTable(t, string(content), Options{}); err != nil {
			refused++
		} else if spell(table) != want {
			t.Fatal("a damaged file gave other rows")
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

const writeWithPython = `
import decimal, pandas, polars
frame = pandas.read_csv("log.csv", parse_dates=["time", "account_opened"]).set_index(pandas.Index([7, 3]))
frame.to_parquet("pandas")
frame["time"] = frame.time.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
frame["account_opened"] = frame.account_opened.dt.date
frame["amount"] = [decimal.Decimal(str(x)) for x in frame.amount]
frame["merchant"] = frame.merchant.astype("category")
frame.to_parquet("typed", compression="gzip")
frame.to_parquet("spark", use_deprecated_int96_timestamps=True, data_page_version="2.0", store_decimal_as_integer=True)
polars.from_pandas(frame).write_parquet("polars")
`

func TestParquetFromPython(t *testing.T) {
	python := os.Getenv("FRAUDD_PYTHON")
	if python == "" {
		t.Skip("FRAUDD_PYTHON does not name a Python with pandas, pyarrow and Polars")
	}
	const content = "time,account,amount,merchant,device,card_present,account_opened,label\n" +
		"2024-03-05 09:00:01,12,-1.234,Zoë,7,True,2020-01-02,1\n2024-03-06 10:00:00,13,1500.5,,,False,,0\n"
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "log.csv"), []byte(content), 0o600))
	command := exec.CommandContext(t.Context(), python, "-c", writeWithPython)
	command.Dir = dir
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	want, err := readLog(t, content, Options{})
	must(t, err)
	for _, name := range []string{"pandas", "typed", "spark", "polars"} {
		written, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		got, err := readLog(t, string(written), Options{})
		must(t, err)
		if !reflect.DeepEqual(entriesOf(got), entriesOf(want)) {
			t.Errorf("%s: got %v, want %v", name, entriesOf(got), entriesOf(want))
		}
	}
}
