package httpapi

import (
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/scoring/scoringtest"
)

// payment returns a body with some more members.
func payment(more string) string {
	return `{"account":"a","amount":250,"time":"2025-03-01","features":{"risk":0},` + more + `}`
}

func expecting(t *testing.T, address string) func(method, path, body, want string) {
	return func(method, path, body, want string) {
		t.Helper()
		if got := call(t, method, address+path, body); !strings.HasPrefix(got, want) {
			t.Errorf("%s %s %.100s\n got %s\nwant %s", method, path, body, got, want)
		}
	}
}

func TestAPaymentIsDecidedLabelledAndReadBack(t *testing.T) {
	address, _ := start(t)
	expect := expecting(t, address)
	const (
		id      = "98765432109876543210123"
		decided = `{"id":"` + id + `","time":"2025-03-01T00:00:00Z","score":0.25,"probabilities":{"legitimate":0.75,"fraudulent":0.25},` +
			`"decision":"review","stage":"sum","reasons":[]`
		stored = decided + `,"payment":{"id":"` + id + `","account":"a","amount":250,"time":"2025-03-01T00:00:00Z","features":{"risk":0}},` +
			`"label":"legitimate","labels":[{"label":"fraudulent","time":"2025-03-02T00:00:00Z"},{"label":"legitimate","time":"2025-03-03T00:00:00Z"}]`
	)
	expect("POST", "/v1/decisions", payment(`"id":`+id), "200 "+decided+"}")
	expect("POST", "/v1/decisions", "\ufeff "+payment(`"\u0069d" : "`+id+`", "currency":null, "lat":null, "lon":null, "card_present":null,
		"account_opened":null, "attributes":{"ip":null}, "explain":null, "device":""`), "200 "+decided+"}")
	expect("POST", "/v1/decisions", payment(`"id":`+id+`,"card_present":0`), `409 {"error":"the id is taken: \"`+id+`\" came before with another card_present`)

	expect("GET", "/v1/reviews", "", `200 {"reviews":[`+decided+`,"payment":{"id":"`+id+`","account":"a","amount":250,"time":"2025-03-01T00:00:00Z",`+
		`"features":{"risk":0}},"expected_loss":62.5}],"open":1}`)
	expect("GET", "/v1/reviews?min_amount=250.01", "", `200 {"reviews":[],"open":1}`)

	expect("POST", "/v1/labels", `{"id":`+id+`,"label":"fraudulent","time":"2025-03-02"}`, `200 {"labelled":1}`)
	const correction = `{"id":` + id + `,"label":"legitimate","time":"2025-03-03"}`
	expect("POST", "/v1/labels", `[ `+correction+` , `+correction+` ]`, `200 {"labelled":2}`)
	expect("POST", "/v1/labels", `{"labels":[{"id":`+id+`,"label":"legitimate","time":null}]}`, `200 {"labelled":1}`)
	expect("POST", "/v1/labels", `[]`, `200 {"labelled":0}`)

	expect("GET", "/v1/decisions/"+id, "", "200 "+stored+`,"features":{"risk":0,"amount":250,"country":""},"models":{"sum":"sha256:`)
	expect("GET", "/v1/decisions/"+id[:22]+"4", "", "404")
	expect("GET", "/v1/decisions?label=legitimate&from=2025-03-01&limit=1", "", `200 {"decisions":[`+stored+`}]}`)
	expect("GET", "/v1/decisions?label=none", "", `200 {"decisions":[]}`)
}

func TestAnIDIsNotTidiedAsAPath(t *testing.T) {
	address, _ := start(t)
	expect := expecting(t, address)
	for id, path := range map[string]string{"a/b": "a/b", "a//b/": "a//b/", "a/../b": "a%2F..%2Fb", "..": "..", "v1.2": "v1.2?x=1", "1+1 %": "1+1%20%25", "http://b/c": "http://b/c"} {
		want := `200 {"id":"` + id + `"`
		expect("POST", "/v1/decisions", payment(`"id":"`+id+`"`), want)
		expect("GET", "/v1/decisions/"+path, "", want)
	}
}

func TestMistakesAboutPaymentsNameTheirFieldAndStoreNothing(t *testing.T) {
	address, _ := start(t)
	expect := expecting(t, address)
	for body, want := range map[string]string{
		`[]`:                                         `the body is not a JSON object`,
		`{"id":null,"account":"a","amount":1}`:       `\"id\" is missing`,
		`{"id":1,"account":"a","amount":null}`:       `\"amount\" is missing`,
		`{"id":1,"account":"a","amount":"12.50"}`:    `\"amount\" must be a number, not a JSON string`,
		`{"id":1,"account":"a","amount":1e999}`:      `\"amount\" is +Inf`,
		`{"id":1,"account":"a","amount":1}`:          `\"features\" has none of the inputs`,
		`{"id":1,"time":1740787200}`:                 `\"time\" must be a time in quotes`,
		`{"id":1,"features":{"risk":"high"}}`:        `\"features\" has \"risk\", which must be a number`,
		payment(`"id":true`):                         `\"id\" must be text`,
		payment(`"id":1,"id":2`):                     `\"id\" is given twice`,
		payment(`"id":1,"merchnat":"m"`):             `unknown field \"merchnat\"; did you mean \"merchant\"?`,
		payment(`"id":1,"card_present":"yes"`):       `\"card_present\" must be true or false`,
		payment(`"id":1,"attributes":[]`):            `\"attributes\" must be a JSON object`,
		payment(`"id":1,"attributes":{"a":{}}`):      `\"attributes\" has \"a\", which must be text`,
		payment(`"id":1,"attributes":{"a":1,"a":1}`): `\"attributes\" has \"a\" twice`,
	} {
		expect("POST", "/v1/decisions", body, `400 {"error":"`+want)
	}
	for body, want := range map[string]string{
		`"fraudulent"`:              `400 {"error":"send {`,
		`{"id":1,"label":true}`:     `400 {"error":"\"label\" must be text`,
		`[{"id":1,"lable":"x"}]`:    `400 {"error":"labels[0]: unknown field \"lable\"`,
		`[{"id":1},null]`:           `400 {"error":"labels[1]: must be a JSON object`,
		`{"id":1,"label":"review"}`: `404 {"error":"no payment has the id \"1\""}`,
		"[" + strings.Repeat("{},", deciding.MaxLabels) + "{}]": `413`,
	} {
		expect("POST", "/v1/labels", body, want)
	}
	for query, want := range map[string]string{
		"acount=a": `unknown field \"acount\"`, "limit=0": `\"limit\"`, "limit=ten": `\"limit\"`, "rule=a&rule=b": `\"rule\" is given twice`, "cursor=1": `\"cursor\"`,
	} {
		expect("GET", "/v1/decisions?"+query, "", `400 {"error":"`+want)
	}
	for query, want := range map[string]string{
		"label=none": `unknown field \"label\"`, "limit=1001": `\"limit\"`, "min_amount=1,5": `\"min_amount\"`, "min_amount=NaN": `\"min_amount\"`, "until=soon": `\"until\"`,
		"cursor=" + strings.Repeat("0", 32): `\"cursor\"`, "cursor=" + strings.Repeat("f", 48): `\"cursor\"`,
	} {
		expect("GET", "/v1/reviews?"+query, "", `400 {"error":"`+want)
	}
	expect("POST", "/v1/decisions", payment(`"id":1`+strings.Repeat(" ", maxPaymentBody)), "413")
	expect("PUT", "/v1/decisions", payment(`"id":1`), `405 {"error":"use GET, POST"}`)
	expect("POST", "/v1/decisions/1", payment(`"id":1`), `405 {"error":"use GET"}`)
	expect("GET", "/v1/labels", "", `405 {"error":"use POST"}`)
	expect("GET", "/v1/decisions", "", `200 {"decisions":[]}`)
}

func TestAFailedScorerIsStoredButAFailedStoreIsNot(t *testing.T) {
	scorers, scorer := scoringtest.Service()
	service, store := decidingWith(t, scorers)
	address := serve(t, service)
	expect := expecting(t, address)
	if err := scorer.Close(); err != nil {
		t.Fatal(err)
	}
	expect("POST", "/v1/decisions", payment(`"id":1`), `200 {"id":"1","time":"2025-03-01T00:00:00Z","decision":"review","reasons":[],"degraded":["sum"]}`)
	if got := call(t, "GET", address+"/v1/reviews", ""); !strings.HasSuffix(got, `"expected_loss":250}],"open":1}`) {
		t.Errorf("got %s", got)
	}
	if err := store.Close(); err != nil {
		t.Fatal(err)
	}
	const unavailable = `503 {"error":"the store is unavailable`
	if got := call(t, "POST", address+"/v1/decisions", payment(`"id":2`)); !strings.HasPrefix(got, unavailable) || !strings.HasSuffix(got, `"decision":"review","stored":false}`) {
		t.Errorf("got %s", got)
	}
	expect("POST", "/v1/labels", `{"id":1,"label":"review"}`, unavailable)
	expect("GET", "/v1/decisions/1", "", unavailable)
	expect("GET", "/v1/decisions", "", unavailable)
	expect("GET", "/v1/reviews", "", unavailable)
}
