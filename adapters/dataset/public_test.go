package dataset

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func openPublic(t *testing.T, name string, opts Options) *File {
	t.Helper()
	dir := os.Getenv("FRAUDD_DATA")
	if dir == "" {
		t.Skip("FRAUDD_DATA does not name the folder of public data")
	}
	f, err := Open(filepath.Join(dir, name), nil, opts)
	must(t, err)
	t.Cleanup(func() { f.Close() })
	return f
}

func frauds(of []int32) int {
	return len(slices.DeleteFunc(slices.Clone(of), func(class int32) bool { return class != 1 }))
}

func TestPublicTables(t *testing.T) {
	for _, c := range []struct {
		name string
		opts Options
		// want counts rows, columns and frauds.
		want [3]int
	}{
		{"ulb.csv.gz", Options{}, [3]int{23_395, 30, 492}},
		{"seizure.csv.gz", Options{Label: "y", Positive: "1"}, [3]int{11_500, 179, 2300}},
	} {
		f := openPublic(t, c.name, c.opts)
		if mapping, err := f.Mapping(); mapping != nil || err != nil {
			t.Errorf("%s: got %v, %v", c.name, mapping, err)
		}
		table, err := f.Table(t.Context())
		must(t, err)
		equal(t, [3]int{table.N, len(table.Columns), frauds(table.Labels.Of)}, c.want)
	}
}

func TestPublicLog(t *testing.T) {
	mapping := Mapping{
		"id": "TRANSACTION_ID", "time": "TX_DATETIME", "account": "CUSTOMER_ID", "amount": "TX_AMOUNT", "merchant": "TERMINAL_ID", "label": "TX_FRAUD",
	}
	_, err := openPublic(t, "handbook.csv.gz", Options{}).Mapping()
	wantError(t, err, "--map "+mapping.String()+",")
	log, err := openPublic(t, "handbook.csv.gz", Options{Map: mapping}).Log(t.Context(), true)
	must(t, err)
	equal(t, [2]int{log.Len(), frauds(log.Labels().Of)}, [2]int{1_754_155, 14_681})
}
