package dataset

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

func entriesOf(log *Log) []fraud.Entry {
	entries := make([]fraud.Entry, log.Len())
	for i := range entries {
		entries[i] = log.At(i)
	}
	return entries
}

func TestWriteLogReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	start := time.Date(2024, 3, 5, 9, 0, 0, 0, time.UTC)
	entries := make([]fraud.Entry, 1000)
	for i := range entries {
		e := &entries[i]
		e.Account, e.Amount = fmt.Sprint("00", random.IntN(50)), random.NormFloat64()*100
		e.Time = start.Add(time.Duration(random.Int64N(1e16)))
		if i%3 == 0 {
			continue
		}
		e.ID, e.Currency, e.Merchant, e.Category = fmt.Sprint(i), "EUR", "\"Zoë\", O'Neil;\nSons", "5411"
		e.Country, e.HomeCountry, e.Device = "NA", "NO", "phone"
		e.Place = fraud.Place{Lat: random.Float64() * 90, Lon: -1.234, Known: true}
		e.CardPresent, e.AccountOpened, e.LabelTime = fraud.Flag(i%3), start.AddDate(-1, 0, 0), e.Time.Add(time.Hour)
		e.Label = fraud.Decision(fraud.ThreeClasses()[random.IntN(3)])
	}
	for _, n := range []int{0, 5, len(entries)} {
		var content strings.Builder
		must(t, WriteLog(&content, slices.Values(entries[:n])))
		log, err := readLog(t, content.String(), Options{})
		must(t, err)
		if !reflect.DeepEqual(entriesOf(log), entries[:n]) {
			t.Errorf("%d entries came back changed", n)
		}
	}
}

func timed(times ...string) string {
	return "account|amount|time\na|1.5|" + strings.Join(times, "\na|1.5|") + "\n"
}

func TestSpellingsOfOneInstant(t *testing.T) {
	zone := time.FixedZone("east", 2*60*60)
	want := time.Date(2024, 3, 25, 15, 0, 0, 0, zone)
	for format, cells := range map[string][]string{
		"": {
			"2024-03-25 15:00:00", "2024-03-25T15:00", "2024-03-25T13:00:00.000Z", "2024-03-25 08:30:00-04:30", "2024-03-25 14:00:00+01",
			"2024-03-25 13:00:00 UTC", "2024-03-25 14:00:00 +0100 CET", "2024/3/25 15:00", "25/03/2024 15:00", "3/25/24 3:00 PM",
			"25.03.2024, 15:00", "25-Mar-24 15:00", "March 25th, 2024 3:00pm", "Mon, 25 Mar 2024 13:00:00 GMT", "20240325150000",
			"1711371600", "1711371600.0", "1.7113716e9", "1711371600000", "1711371600000000", "1711371600000000000",
		},
		"unix":             {"1711371600", "2024-03-25 15:00"},
		"unixms":           {"1711371600000"},
		"hours":            {"475381"},
		"days":             {"19807.541666666668"},
		"15h04 02.01.2006": {"15h00 25.03.2024"},
	} {
		for _, cell := range cells {
			log, err := readLog(t, timed(cell), Options{TimeFormat: format, Timezone: zone})
			must(t, err)
			if got := log.At(0).Time; !got.Equal(want) || got.Location() != zone {
				t.Errorf("%q: got %v, want %v", cell, got, want)
			}
		}
	}
}

func TestDayAndMonth(t *testing.T) {
	doubtful := slices.Repeat([]string{"01/02/2024" + padding}, 12_000) // more than a block
	for _, c := range []struct {
		last, format string
		want         time.Month
	}{
		{"13/02/2024", "", time.February},
		{"01/13/2024", "", time.January},
		{"01/02/2024 10:00", "02/01/2006", time.February},
		{"1/2/2024 10:00", "01/02/2006 15:04", time.January},
	} {
		log, err := readLog(t, timed(append(doubtful, c.last)...), Options{TimeFormat: c.format})
		must(t, err)
		for _, row := range []int{0, log.Len() - 2, log.Len() - 1} {
			equal(t, log.At(row).Time.Month(), c.want)
		}
	}
}

func TestBadLogs(t *testing.T) {
	const start = "time,account,amount"
	for _, c := range []struct{ content, format, want string }{
		{timed("02/02/2024", "01/02/2024"), "", `data:3: column "time": "01/02/2024" is ambiguous`},
		{timed("01/02/2024"), "", "--time-format 02/01/2006"},
		{timed("13/02/2024", "02/13/2024"), "", `has the month first, but "13/02/2024" on line 2 has the day first`},
		{timed("02/13/2024"), "02/01/2006", "--time-format has the day first"},
		{timed("2023-02-29"), "", "is not a date and time"},
		{timed("2024-03-05 25:00"), "", "is not a date and time"},
		{timed("2024-03-05 10:00 EST"), "", "is not a date and time"},
		{timed("24-03-05"), "", "is not a date and time"},
		{timed("45356.375"), "", "give its unit with --time-format"},
		{timed("1711371600000"), "unix", "is not between the years 1700 and 2200"},
		{timed("9999-01-01"), "", "is not between the years"},
		{timed("2024-03-05"), "%Y-%m-%d", `--time-format: "%Y-%m-%d" is not unix`},
		{timed(""), "", `data:2: column "time": "" leaves the payment without its time`},
		{start + "\n2024-03-05,,1\n", "", "without its account"},
		{start + "\n2024-03-05,a,NaN\n", "", "without its amount"},
		{start + "\n2024-03-05,a,inf\n", "", "out of range"},
		{start + "\n2024-03-05,a,12.50 EUR\n", "", `data:2: column "amount": "12.50 EUR" is not a number`},
		{start + "\n2024-03-05,4.11111E+15,1\n", "", "has lost digits"},
		{"time,amount,account\r\n\"2024-03-05\",1,4.11111E+15\r\n", "", `"4.11111E+15" is an id that has lost digits`},
		{start + "\n2024-03-05, 4.11111E+15 ,1\n", "", "has lost digits"},
		{start + ",label\r\n2024-03-05,\"a\",1,cat\r\n", "", `"cat" is not a label`},
		{start + ",lat,lon\n2024-03-05,a,1,91,0\n", "", `column "lat": "91" is out of range`},
		{start + ",card_present\n2024-03-05,a,1,chip\n", "", `"chip" is not true, false`},
		{start + ",label\n2024-03-05,a,1,cat\n", "", "--positive"},
	} {
		_, err := readLog(t, c.content, Options{TimeFormat: c.format})
		wantError(t, err, c.want)
	}
}

func TestMappedLog(t *testing.T) {
	const content = "Day,Clock,account,Card,Amount,Card Present,channel,risk,Outcome,device\n\n" +
		"2024-03-05,09:30,x,12345678901234567890.0,12.5,Y,web,0.5,bad,d\n"
	f, err := open(t, content, Options{Positive: "bad", Ignore: []string{"device"}, Map: map[string]string{
		"time": "day+clock", "account": "card", "attributes.via": "channel", "features.Risk": "risk", "label": "outcome",
	}})
	must(t, err)
	mapping, err := f.Mapping()
	must(t, err)
	equal(t, mapping.String(),
		"time=Day+Clock,account=Card,amount=Amount,card_present=Card Present,label=Outcome,attributes.via=channel,features.Risk=risk")
	log, err := f.Log(t.Context(), true)
	must(t, err)
	want := fraud.Entry{Label: fraud.Fraudulent, Transaction: fraud.Transaction{
		Account: "12345678901234567890", Amount: 12.5, Time: time.Date(2024, 3, 5, 9, 30, 0, 0, time.UTC), CardPresent: fraud.Yes,
		Attributes: map[string]string{"via": "web"}, Features: map[string]float32{"Risk": 0.5},
	}}
	if got := log.At(0); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	equal(t, log.Line(0), 3)
}

func TestOptionsFromTrainingSuitALogWithoutLabels(t *testing.T) {
	opts := Options{Label: "outcome", Positive: "bad", Ignore: []string{"note"}, Map: map[string]string{"label_time": "reported"}}
	log, err := readLog(t, timed("2024-03-05"), opts)
	must(t, err)
	equal(t, log.Labels(), nil)
	log, err = readLog(t, "time,account,amount,outcome\n2024-03-05,a,1,good\n", Options{Label: "outcome", Positive: "bad"})
	must(t, err)
	equal(t, log.At(0).Label, fraud.Legitimate)

	f, err := open(t, timed("2024-03-05"), opts)
	must(t, err)
	_, err = f.Log(t.Context(), true)
	wantError(t, err, `--label: there is no column "outcome"`)
}

func TestTablesHaveNoMapping(t *testing.T) {
	for _, content := range []string{
		"Time,V1,Amount,Class\n0,1.5,2,0\n0,2.5,2,1\n",
		"Time,customer_id,V1,Class\n0,1,1.5,0\n1,1,2.5,1\n",
		"date,customer_id,card_type,customer_age,amount\n2024-03-05,1,visa,40,2\n2024-03-05,2,visa,40,3\n",
	} {
		f, err := open(t, content, Options{})
		must(t, err)
		if mapping, err := f.Mapping(); mapping != nil || err != nil {
			t.Errorf("%q: got %v, %v", content, mapping, err)
		}
	}
}

func TestSuggestedMappings(t *testing.T) {
	for content, want := range map[string]string{
		"ORDER_NO,CREATED,SHOP_ID,CLIENT_ID,AMT,WAS_FRAUD\n1,2024-03-05 09:00,7,4,2.5,0\n2,2024-03-05 09:01,7,4,3,1\n": "--map " +
			"id=ORDER_NO,time=CREATED,account=CLIENT_ID,amount=AMT,merchant=SHOP_ID,label=WAS_FRAUD,",
		"Date,Time,Card No,Amount\n2024-03-05,09:00,4,2.5\n2024-03-05,09:01,4,3\n": "--map 'time=Date+Time,account=Card No',",
		"Tag;Uhrzeit;Kontonummer;Betrag;Betrug\n25.03.2024;09:00;DE89 37;2,5;nein\n25.03.2024;09:01;DE89 37;3;ja\n": "--map " +
			"time=Tag+Uhrzeit,account=Kontonummer,amount=Betrag,label=Betrug,",
		"Created,Amount,Customer ID,Customer Email,Card Fingerprint,Issue Country,Dispute Date\n" +
			strings.Repeat("2024-03-05,1,c1,a@b.example,Xt,DE,2024-03-09\n", 2) + "2024-03-05,1,,a@b.example,Xt,DE,\n": "--map " +
			"'time=Created,account=Card Fingerprint,home_country=Issue Country,label_time=Dispute Date',",
		"ts,userId,x\n1711371600,u1,a\n1711371660,u1,b\n": "--map time=ts,account=userId,amount=COLUMN,",
	} {
		f, err := open(t, content, Options{})
		must(t, err)
		_, err = f.Mapping()
		wantError(t, err, want, "--table")
	}
}

func TestBadMaps(t *testing.T) {
	for want, m := range map[string]map[string]string{
		`--map: a log has no field "acount"; did you mean "account"?`:     {"acount": "card"},
		`--map account: there is no column "cards"; did you mean "card"?`: {"account": "cards"},
		`--map time: there is no column "wh"; did you mean "when"?`:       {"time": "wh"},
		"the field comes first, and then its column; write time=when":     {"when": "time"},
		`--map amount: there is no column "sum"`:                          {"amount": "-sum"},
		"--map time=when,account=card,":                                   {"account": "card"},
	} {
		f, err := open(t, "when,card,amount\n2024-03-05,1,2\n", Options{Map: m})
		must(t, err)
		_, err = f.Mapping()
		wantError(t, err, want)
	}
}

func TestYesAndNoInOtherLanguages(t *testing.T) {
	for _, pair := range [][2]string{{"Y", "n "}, {"ja", "Nein"}, {"WAHR", "FALSCH"}, {"oui", "non"}, {"SÍ", "no"}, {"sim", "NÃO"}} {
		log, err := readLog(t, fmt.Sprintf("time,account,amount,label,card_present\r\n"+
			"2024-03-05,\"a\",1,%[1]s,%[2]s\r\n2024-03-05,\"a\",1,%[2]s,%[1]s\r\n", pair[0], pair[1]), Options{})
		must(t, err)
		equal(t, [2]fraud.Decision{log.At(0).Label, log.At(1).Label}, [2]fraud.Decision{fraud.Fraudulent, fraud.Legitimate})
		equal(t, [2]fraud.Flag{log.At(0).CardPresent, log.At(1).CardPresent}, [2]fraud.Flag{fraud.No, fraud.Yes})
	}
}

func TestSuggestedLabel(t *testing.T) {
	f, err := open(t, "time,account,amount,Disputed Amount,Dispute Date,Dispute Reason,Captured\n2024-03-05,a,9,9,2024-03-09,duplicate,true\n", Options{})
	must(t, err)
	_, err = f.Log(t.Context(), true)
	wantError(t, err, "--label 'Dispute Reason'")
}

func TestAmountsAreScaledUnlessAColumnHasThatName(t *testing.T) {
	for _, c := range []struct{ column, given, want string }{
		{"amount", "-amount", "[1235 0 -7]"},
		{"amount", "amount/100", "[-12.35 0 0.07]"},
		{"in/out", "-in/out/1000", "[1.235 0 -0.007]"},
		{"-amount/100", "-amount/100", "[-1235 0 7]"},
	} {
		content := "time,account," + c.column + "\n2024-03-05,a,-1235\n2024-03-05,a,0\n2024-03-05,a,7\n"
		f, err := open(t, content, Options{Map: map[string]string{"amount": c.given}})
		must(t, err)
		mapping, err := f.Mapping()
		must(t, err)
		equal(t, mapping.Quoted(), "amount="+c.given)
		log, err := f.Log(t.Context(), false)
		must(t, err)
		equal(t, fmt.Sprint([]float64{log.At(0).Amount, log.At(1).Amount, log.At(2).Amount}), c.want)
	}
}
