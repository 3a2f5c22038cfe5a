package httpapi

import (
	"net/http"
	"strings"

	"github.com/go-faster/jx"
	"github.com/valyala/fasthttp"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
)

const jsonType = "application/json"

// reply answers with the JSON object whose fields write gives.
func reply(c *fasthttp.RequestCtx, status int, write func(*jx.Encoder)) {
	e := jx.GetEncoder()
	defer jx.PutEncoder(e)
	e.Obj(write)
	if c.SetStatusCode(status); status == http.StatusServiceUnavailable {
		c.Response.Header.Set("Retry-After", "1")
	}
	c.SetContentType(jsonType)
	c.SetBody(e.Bytes())
	c.Response.AppendBodyString("\n")
}

func refuse(c *fasthttp.RequestCtx, status int, err error) {
	reply(c, status, func(e *jx.Encoder) { writeError(e, err) })
}

func replyFailure(c *fasthttp.RequestCtx, failure *scoring.Failure) {
	reply(c, http.StatusServiceUnavailable, func(e *jx.Encoder) {
		writeError(e, failure)
		writeText(e, "decision", string(failure.Decision))
		writeList(e, "degraded", failure.Degraded)
	})
}

func replyScores(c *fasthttp.RequestCtx, batch *scoring.Batch, single bool) {
	reply(c, http.StatusOK, func(e *jx.Encoder) {
		if single {
			writeResult(e, batch.Result(0), batch.Classes(), batch.Missing(0))
			return
		}
		e.FieldStart("results")
		e.ArrStart()
		for i := range batch.Len() {
			e.ObjStart()
			writeResult(e, batch.Result(i), batch.Classes(), batch.Missing(i))
			e.ObjEnd()
		}
		e.ArrEnd()
	})
}

func writeResult(e *jx.Encoder, r scoring.Result, classes fraud.Classes, missing []string) {
	if r.Probabilities != nil {
		writeNumber(e, "score", r.Score)
		e.FieldStart("probabilities")
		e.ObjStart()
		for i, class := range classes {
			writeNumber(e, class, r.Probabilities[i])
		}
		e.ObjEnd()
	}
	writeText(e, "decision", string(r.Decision))
	writeGiven(e, "stage", r.Stage)
	writeGiven(e, "rule", r.Rule)
	writeReasons(e, r.Reasons)
	if len(r.Degraded) > 0 {
		writeList(e, "degraded", r.Degraded)
	}
	if len(missing) > 0 {
		writeList(e, "missing", missing)
	}
}

func writeReasons(e *jx.Encoder, reasons []fraud.Reason) {
	e.FieldStart("reasons")
	e.ArrStart()
	for _, reason := range reasons {
		e.ObjStart()
		writeReason(e, reason)
		e.ObjEnd()
	}
	e.ArrEnd()
}

func writeReason(e *jx.Encoder, reason fraud.Reason) {
	switch {
	case reason.Rule != "":
		writeText(e, "rule", reason.Rule)
		writeText(e, "when", reason.Text)
	case reason.Branch != "":
		writeText(e, "branch", reason.Branch)
		writeNumber(e, "value", reason.Number)
	default:
		writeText(e, "input", reason.Input)
		if fraud.IsMissing(reason.Number) {
			writeText(e, "value", reason.Text)
		} else {
			writeNumber(e, "value", reason.Number)
		}
		writeNumber(e, "effect", reason.Effect)
	}
}

func writeError(e *jx.Encoder, err error) {
	writeText(e, "error", strings.ToValidUTF8(fraud.HideCards(err.Error()), "\ufffd"))
}

func writeNumber(e *jx.Encoder, field string, x float32) {
	e.FieldStart(field)
	e.Float32(x)
}

func writeText(e *jx.Encoder, field, text string) {
	e.FieldStart(field)
	e.Str(text)
}

func writeList(e *jx.Encoder, field string, list []string) {
	e.FieldStart(field)
	e.ArrStart()
	for _, item := range list {
		e.Str(item)
	}
	e.ArrEnd()
}
