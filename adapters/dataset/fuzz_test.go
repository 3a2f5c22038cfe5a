package dataset

import (
	"math"
	"strings"
	"testing"
)

// Any text is either refused by name or read into columns of one length.
func FuzzRead(f *testing.F) {
	for _, content := range savedOtherwise(f) {
		f.Add(content)
	}
	f.Add(timed("2024-03-25T13:00:00.5+01:00", "Mar 25th, 24 3:00 pm", "13/2/2024", "1711371600"))
	f.Add("Date,Time,Card No,Amount,lat,lon\n2024-03-05,09:00,4,2.5,1,2\n2024-03-05,09:01,4,3,,\n")
	f.Fuzz(func(t *testing.T, content string) {
		refused := func(err error) bool {
			if err != nil && !strings.HasPrefix(err.Error(), "standard input:") {
				t.Errorf("%q does not name the file", err)
			}
			return err != nil
		}
		file, err := Open("-", strings.NewReader(content), Options{})
		if refused(err) {
			return
		}
		defer file.Close()
		if mapping, err := file.Mapping(); !refused(err) && mapping != nil {
			if log, err := file.Log(t.Context(), false); !refused(err) {
				for _, e := range entriesOf(log) {
					if e.Time.IsZero() || e.Account == "" || math.IsNaN(e.Amount) || math.IsInf(e.Amount, 0) {
						t.Errorf("%+v is not a payment", e)
					}
				}
			}
			return
		}
		if table, err := file.Table(t.Context()); !refused(err) {
			equal(t, strings.Count(spell(table), "\n"), len(table.Labels.Of))
		}
	})
}
