package httpapi

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/valyala/fasthttp"

	"github.com/fraudd/fraudd/core/access"
	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/fuzztest"
	"github.com/fraudd/fraudd/core/inference"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/scoring/scoringtest"
)

func TestInferenceMetadataAndHealth(t *testing.T) {
	address, scorer := start(t)
	check := func(cases map[string]string) {
		t.Helper()
		for path, want := range cases {
			if got := call(t, http.MethodGet, address+"/v2"+path, ""); !strings.HasPrefix(got, want) {
				t.Errorf("%s\n got %s\nwant %s", path, got, want)
			}
		}
	}
	const metadata = `200 {"name":"sum","versions":["1"],"platform":"fraudd_scorer","inputs":[{"name":"risk","datatype":"FP32","shape":[-1]},` +
		`{"name":"amount","datatype":"FP32","shape":[-1]},{"name":"country","datatype":"BYTES","shape":[-1]}],` +
		`"outputs":[{"name":"score","datatype":"FP32","shape":[-1]},{"name":"probabilities","datatype":"FP32","shape":[-1,2]},{"name":"decision","datatype":"BYTES"`
	check(map[string]string{
		"":                             `200 {"name":"fraudd","version":"devel","extensions":["binary_tensor_data"]}`,
		"/health/ready":                `200 {"live":true,"ready":true}`,
		"/models/sum":                  metadata,
		"/models/sum/versions/1":       metadata,
		"/models/sum/versions/1/ready": `200 {"name":"sum","ready":true}`,
		"/models/sum/versions/2":       `404 {"error":"model \"sum\" has no version \"2\"`,
		"/models/summ":                 `404 {"error":"unknown scorer \"summ\"; did you mean \"sum\"?"}`,
		"/models/summ/ready":           `404 {"error":"no such model or version"}`,
	})
	scorer.Close()
	check(map[string]string{
		"/health/live":      `200 {"live":true}`,
		"/health/ready":     `503 {"live":true,"ready":false}`,
		"/models/sum/ready": `503 {"name":"sum","ready":false}`,
	})
	const failed = `503 {"error":"scorer \"sum\": it has stopped","decision":"review","degraded":["sum"]}`
	if got := call(t, http.MethodPost, address+"/v2/models/sum/infer", soundInferences[0]); got != failed {
		t.Errorf("got %s", got)
	}
}

func TestInferenceIsNotReadyWhileDraining(t *testing.T) {
	g := guarded(t, access.Rules{})
	g.Gate.Drain()
	if got := call(t, http.MethodGet, g.address+"/v2/health/ready", ""); got != `503 {"live":true,"ready":false}` {
		t.Errorf("got %s", got)
	}
}

func inferMatrix(shape, data string) string {
	return `{"id":"a","inputs":[{"name":"x","datatype":"FP64","shape":` + shape + `,"data":` + data + `}]}`
}

// soundInferences all send the same two rows.
var soundInferences = []string{
	inferMatrix(`[2,3]`, `[0.25,0,"DE",0.5,null,"XX"]`),
	inferMatrix(`[ 2 , 3 ]`, ` [ [ 25e-2 , false , null ] , [ 0.5 , null , "X\u0058" ] ] `),
	"\ufeff" + `{"model_name":"sum","outputs":null,"parameters":{"priority":1,"mode":"standard"},"inputs":[
		{"data":["DE","XX"],"shape":[2],"datatype":"BYTES","name":"country","parameters":{"content_type":"str"}},
		{"name":"risk","shape":[2,1],"datatype":"FP32","data":[[0.25],[0.5]]},
		{"name":"label","shape":[2,1],"datatype":"BOOL","data":[true,false]},
		{"name":"Amount","shape":[2],"datatype":"INT64","data":[0,null]}],"id":"a"}`,
}

func TestInferInJSON(t *testing.T) {
	address, _ := start(t)
	const want = `200 {"model_name":"sum","model_version":"1","id":"a","parameters":{"classes":"legitimate,fraudulent"},"outputs":[` +
		`{"name":"score","datatype":"FP32","shape":[2],"data":[0.25,1]},` +
		`{"name":"probabilities","datatype":"FP32","shape":[2,2],"data":[0.75,0.25,0,1]},` +
		`{"name":"decision","datatype":"BYTES","shape":[2],"data":["review","fraudulent"]},` +
		`{"name":"stage","datatype":"BYTES","shape":[2],"data":["sum","sum"]},` +
		`{"name":"rule","datatype":"BYTES","shape":[2],"data":["",""]},` +
		`{"name":"degraded","datatype":"BYTES","shape":[2],"data":["",""]},` +
		`{"name":"missing","datatype":"BYTES","shape":[2],"data":["","amount"]}]}`
	for _, body := range soundInferences {
		if got := call(t, http.MethodPost, address+"/v2/models/sum/versions/1/infer", body); got != want {
			t.Errorf("%s\n got %s\nwant %s", body, got, want)
		}
	}
}

var mistakenInferences = map[string]string{
	`[]`:                                      `the body must be a JSON object`,
	`{"inputs":[{"shape":[1`:                  `the body is not valid JSON: at byte 22`,
	`{} {}`:                                   `the body is not valid JSON`,
	`{"id":7}`:                                `"id" must be a JSON string, not a JSON number`,
	"{\"id\":\"\xff\"}":                       `"id" is not valid UTF-8`,
	`{"inputs":{}}`:                           `"inputs" must be a JSON array`,
	`{"inputs":[1]}`:                          `inputs[0]: it must be a JSON object`,
	`{"inputs":[{"name":"x"}]}`:               `tensor "x": it must have either "data" or`,
	`{"parameters":{"mode":"lax"}}`:           `"lax"`,
	`{"outputs":[{"name":["score"]}]}`:        `outputs[0]: "name" must be a JSON string`,
	inferMatrix(`[1.5,3]`, `[]`):              `tensor "x": its shape must be`,
	inferMatrix(`[1,3,1]`, `[1,2,3]`):         `tensor "x": its shape must be`,
	inferMatrix(`[2,3]`, `[1,2,3]`):           `calls for 6 values, but its FP64 data has 3`,
	inferMatrix(`[2,3]`, `[[1,2,3,4],[5,6]]`): `row 0 of its data has 4 values, but its shape calls for 3`,
	inferMatrix(`[2,3]`, `[[1,2,3],4,5,6]`):   `its data mixes values with arrays`,
	inferMatrix(`[1,3]`, `[1,[2],3]`):         `its data mixes values with arrays`,
	inferMatrix(`[1,3]`, `[[1,[2],3]]`):       `row 0 of its data holds an array`,
	inferMatrix(`[1,3]`, `[1,{},3]`):          `row 0: "amount" must be a single value`,

	inferMatrix(`[18446744073709551617,3]`, `[1,2,3]`):              `tensor "x": its shape must be`,
	`{"inputs":[{"name":"x","parameters":{"binary_data_size":4}}]}`: `its "binary_data_size" is 4, but 0 bytes are left`,
}

func TestInferenceMistakes(t *testing.T) {
	address, _ := start(t)
	for body, want := range mistakenInferences {
		got := call(t, http.MethodPost, address+"/v2/models/sum/infer", body)
		if !strings.HasPrefix(got, "400 ") || !strings.Contains(got, strings.ReplaceAll(want, `"`, `\"`)) {
			t.Errorf("%s\n got %s\nwant %s", body, got, want)
		}
	}
	for _, list := range []string{"inputs", "outputs"} {
		body := `{"` + list + `":[` + strings.Repeat(`{"data":[]},`, inference.MaxTensors) + `{}]}`
		if got := call(t, http.MethodPost, address+"/v2/models/sum/infer", body); !strings.HasPrefix(got, "413 ") {
			t.Errorf("too many %s: got %s", list, got)
		}
	}
}

const (
	binaryHead = `{"parameters":{"binary_data_output":true},"inputs":[` +
		`{"name":"risk","shape":[1],"datatype":"FP32","parameters":{"binary_data_size":4}},{"name":"amount","shape":[1],"datatype":"FP32","data":[0]},` +
		`{"name":"country","shape":[1],"datatype":"BYTES","parameters":{"binary_data_size":6}}],` +
		`"outputs":[{"name":"stage"},{"name":"decision","parameters":{"binary_data":false}},{"name":"score"}]}`
	binaryTail = "\x00\x00\x00\x3f" + "\x02\x00\x00\x00XX"
)

func TestInferInBinary(t *testing.T) {
	address, _ := start(t)
	post := func(body string, jsonLength int) (head, tail string) {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+address+"/v2/models/sum/infer", strings.NewReader(body)))
		request.Header.Set(jsonLengthHeader, strconv.Itoa(jsonLength))
		response := must(http.DefaultClient.Do(request))
		defer response.Body.Close()
		got := string(must(io.ReadAll(response.Body)))
		n, _ := strconv.Atoi(response.Header.Get(jsonLengthHeader))
		return got[:n], got[n:]
	}
	const want = `"outputs":[{"name":"stage","datatype":"BYTES","shape":[1],"parameters":{"binary_data_size":7}},` +
		`{"name":"decision","datatype":"BYTES","shape":[1],"data":["fraudulent"]},` +
		`{"name":"score","datatype":"FP32","shape":[1],"parameters":{"binary_data_size":4}}]}` + "\n"
	if head, tail := post(binaryHead+binaryTail, len(binaryHead)); !strings.HasSuffix(head, want) || tail != "\x03\x00\x00\x00sum"+"\x00\x00\x80\x3f" {
		t.Errorf("got %s and %q", head, tail)
	}
	for want, c := range map[string]struct {
		tail       string
		jsonLength int
	}{
		"2 bytes follow the last tensor":  {binaryTail + "xx", len(binaryHead)},
		"is 6, but 5 bytes are left":      {binaryTail[:9], len(binaryHead)},
		"it must count the bytes of JSON": {"", len(binaryHead) + 1},
		`is \"-1\"; it must count`:        {"", -1},
	} {
		if _, got := post(binaryHead+c.tail, c.jsonLength); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzInferRequest(f *testing.F) {
	for _, body := range soundInferences {
		f.Add(body, "")
	}
	for body := range mistakenInferences {
		f.Add(body, "")
	}
	f.Add(inferMatrix(`[100000,3]`, `[1,2,3]`), "")
	f.Add(binaryHead, binaryTail)
	service, _ := scoringtest.Service()
	model := must(inference.Find(service, "sum", ""))
	f.Fuzz(func(t *testing.T, head, tail string) {
		r, body := newInferRequest(), []byte(head+tail)
		defer r.release()
		fuzztest.Budget(t, 1<<20+512*len(body))
		var answer inference.Answer
		err := r.decode(body, strconv.Itoa(len(head)))
		if err == nil {
			answer, err = model.Infer(t.Context(), r.Request)
		}
		if err != nil {
			return
		}
		if !json.Valid([]byte(strings.TrimPrefix(head, "\ufeff"))) || answer.Outputs[0].Shape[0] != r.Inputs[0].Shape[0] {
			t.Errorf("got %v", answer)
		}
	})
}

// BenchmarkInfer compares the handlers, around a scorer that costs next to nothing.
func BenchmarkInfer(b *testing.B) {
	names := feature.Card()
	scorers, _ := scoringtest.Service()
	scorers.Scorers[0] = scoring.NewScorer("sum", &scoringtest.Sum{Schema: scoring.SchemaOf(fraud.Layout{Numbers: names, Classes: fraud.TwoClasses()})}, nil)
	service, _ := decidingWith(b, scorers)
	s := &Server{service: service}
	for _, n := range []int{1, 256} {
		rows := make([][]float32, n)
		var packed []byte
		for i := range rows {
			for j := range names {
				rows[i] = append(rows[i], float32(i+j)/4001)
			}
			packed = must(binary.Append(packed, binary.LittleEndian, rows[i]))
		}
		var columns []string
		for j, name := range names {
			column := make([]float32, n)
			for i := range column {
				column[i] = rows[i][j]
			}
			columns = append(columns, fmt.Sprintf(`{"name":%q,"datatype":"FP32","shape":[%d],"data":%s}`, name, n, must(json.Marshal(column))))
		}
		data, shape := string(must(json.Marshal(rows))), fmt.Sprintf("[%d,%d]", n, len(names))
		run := func(name string, handle func(*fasthttp.RequestCtx, params) error, head string, tail []byte) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				var c fasthttp.RequestCtx
				c.Request.SetBody(bytes.Join([][]byte{[]byte(head), tail}, nil))
				c.Request.Header.Set(jsonLengthHeader, strconv.Itoa(len(head)))
				b.ReportAllocs()
				for b.Loop() {
					if err := handle(&c, params{"sum"}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		run("score", s.score, fmt.Sprintf(`{"columns":%s,"rows":%s}`, must(json.Marshal(names)), data), nil)
		run("matrix", s.infer, inferMatrix(shape, data), nil)
		run("columns", s.infer, `{"inputs":[`+strings.Join(columns, ",")+`]}`, nil)
		run("binary", s.infer, fmt.Sprintf(`{"parameters":{"binary_data_output":true},"inputs":[`+
			`{"name":"x","datatype":"FP32","shape":%s,"parameters":{"binary_data_size":%d}}]}`, shape, len(packed)), packed)
	}
}
