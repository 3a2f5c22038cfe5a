package httpapi

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/go-faster/jx"
	"github.com/google/go-cmp/cmp"

	"github.com/fraudd/fraudd/core/access"
	"github.com/fraudd/fraudd/core/fraud"
)

func document(t *testing.T) *openapi3.T {
	t.Helper()
	doc := must(openapi3.NewLoader().LoadFromData(openAPI))
	if err := doc.Validate(t.Context()); err != nil {
		t.Fatal(err)
	}
	return doc
}

func namesOf[T any](members []member[T]) (names []string) {
	for _, m := range members {
		names = append(names, m.name)
	}
	return slices.Sorted(slices.Values(names))
}

func TestOpenAPIHasEachRouteAndField(t *testing.T) {
	doc, served, described := document(t), map[string]access.Role{}, map[string]access.Role{}
	for _, r := range new(Server).ownRoutes() {
		served[r.method+" "+strings.ReplaceAll(r.pattern, "...", "")] = r.role
	}
	for path, item := range doc.Paths.Map() {
		for method, operation := range item.Operations() {
			role, _ := operation.Extensions["x-role"].(string)
			if described[method+" "+path] = access.Role(role); (role == "") != (operation.Security != nil) {
				t.Errorf("%s %s: its security does not fit the role %q", method, path, role)
			}
		}
	}
	if diff := cmp.Diff(served, described); diff != "" {
		t.Error(diff)
	}
	for schema, fields := range map[string][]string{"Payment": namesOf(paymentMembers), "Labelling": namesOf(labelMembers)} {
		if diff := cmp.Diff(fields, slices.Sorted(maps.Keys(doc.Components.Schemas[schema].Value.Properties))); diff != "" {
			t.Error(schema, diff)
		}
	}
}

func TestOpenAPIFitsARecordWithRivals(t *testing.T) {
	record := &fraud.Record{
		Transaction: fraud.Transaction{ID: "p", Account: "a", Time: someTime},
		Outcome:     &fraud.Outcome{Decision: fraud.Review, Challenger: "new", Shadows: []fraud.Shadow{{Name: "next", Decision: fraud.Review, Rule: "big"}}},
	}
	var e jx.Encoder
	e.Obj(func(e *jx.Encoder) { writeRecord(e, record) })
	value := must(openapi3filter.JSONBodyDecoder(bytes.NewReader(e.Bytes()), nil, nil, nil))
	if err := document(t).Components.Schemas["Record"].Value.VisitJSON(value); err != nil || !strings.Contains(e.String(), `"shadows"`) {
		t.Error(e.String(), err)
	}
}

func TestOpenAPIFitsRealExchanges(t *testing.T) {
	g, router := guarded(t, access.Rules{MaxInFlight: 1}), must(legacy.NewRouter(document(t)))
	exchange := func(status int, method, path, body string, headers ...string) {
		t.Helper()
		headers = append([]string{"Authorization", g.bearer[access.Admin], "Content-Type", jsonType}, headers...)
		response, text := g.ask(t, method, path, body, headers...)
		request := g.request(t, method, path, body, headers...)
		route, params, err := router.FindRoute(request)
		if err != nil || response.StatusCode != status || route.Operation.Responses.Status(status) == nil {
			t.Fatalf("%s %s: got %d %s, want %d, which the document must list: %v", method, path, response.StatusCode, text, status, err)
		}
		input := &openapi3filter.RequestValidationInput{
			Request: request, PathParams: params, Route: route,
			Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc},
		}
		if err := openapi3filter.ValidateRequest(t.Context(), input); (err != nil) != slices.Contains([]int{400, 413, 415}, status) {
			t.Errorf("%s %s %.100s got %d, but the document says %.300v", method, path, body, status, err)
		}
		if err := openapi3filter.ValidateResponse(t.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: input, Status: status, Header: response.Header, Body: io.NopCloser(strings.NewReader(text)),
		}); err != nil {
			t.Errorf("%s %s: %s: %v", method, path, text, err)
		}
	}
	const row, label = `{"features":{"risk":0.5,"amount":null,"country":"XX"},"explain":true}`, `{"id":"p","label":"fraudulent","time":"2025-03-02"}`
	full := payment(`"id":"p","currency":"EUR","merchant":"m","category":"c","country":"DE","home_country":"FR","lat":1,"lon":2,
		"card_present":true,"device":"d","account_opened":"2020-01-01","attributes":{"ip":"x"},"explain":true`)
	exchange(200, "POST", "/v1/score", row)
	exchange(200, "POST", "/v1/score", `{"columns":["risk"],"rows":[[true],[null]],"mode":"strict","scorer":"sum"}`)
	exchange(400, "POST", "/v1/score", `{"featurs":{}}`)
	exchange(401, "POST", "/v1/score", row, "Authorization", "")
	exchange(403, "POST", "/v1/score", row, "Authorization", g.bearer[access.Read])
	exchange(415, "POST", "/v1/score", row, "Content-Type", "text/plain")
	exchange(200, "POST", "/v1/decisions", full)
	exchange(400, "POST", "/v1/decisions", `{"id":"q"}`)
	exchange(409, "POST", "/v1/decisions", payment(`"id":"p"`))
	exchange(413, "POST", "/v1/decisions", payment(`"id":"`+strings.Repeat("x", maxPaymentBody)+`"`))
	exchange(200, "POST", "/v1/labels", `{"id":"p","label":"review","by":"early","time":"2025-03-01"}`)
	exchange(200, "POST", "/v1/decisions", payment(`"id":"open"`))
	exchange(200, "GET", "/v1/reviews?account=a&min_amount=0.5&limit=1", "")
	exchange(400, "GET", "/v1/reviews?min_amount=-1", "")
	for _, body := range []string{label, "[" + label + "]", `{"labels":[` + label + "]}"} {
		exchange(200, "POST", "/v1/labels", body)
	}
	exchange(400, "POST", "/v1/labels", `{"id":"p","label":"bad"}`)
	exchange(404, "POST", "/v1/labels", `{"id":"q","label":"review"}`)
	exchange(404, "GET", "/v1/decisions/q", "")
	exchange(400, "GET", "/v1/decisions?limit=0", "")
	for _, path := range []string{"/v1/decisions/p", "/v1/decisions?account=a&label=fraudulent&limit=1", "/metrics", "/openapi.yaml", "/healthz", "/readyz"} {
		exchange(200, "GET", path, "")
	}
	exchange(200, "POST", "/v1/admin/reload", "")
	g.problem.Store(new(errors.New("a mistake")))
	exchange(422, "POST", "/v1/admin/reload", "")

	g.occupy(t)
	g.Gate.Drain()
	exchange(503, "POST", "/v1/score", row)
	exchange(503, "POST", "/v1/decisions", full)
	exchange(503, "POST", "/v1/labels", label)
	exchange(503, http.MethodGet, "/v1/decisions", "")
	exchange(503, http.MethodGet, "/readyz", "")
}
