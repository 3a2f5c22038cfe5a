package httpapi

import (
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/go-faster/jx"
	"github.com/valyala/fasthttp"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
)

// replyUnstored says what to do with a payment that could not be kept.
func replyUnstored(c *fasthttp.RequestCtx, err error, decision fraud.Decision) {
	reply(c, http.StatusServiceUnavailable, func(e *jx.Encoder) {
		writeError(e, err)
		writeText(e, "decision", string(decision))
		e.FieldStart("stored")
		e.Bool(false)
	})
}

func writeDecision(e *jx.Encoder, r *fraud.Record) {
	writeText(e, "id", r.ID)
	if writeTime(e, "time", r.Time); r.Outcome != nil {
		result, classes := scoring.ResultOf(r.Outcome)
		writeResult(e, result, classes, r.Outcome.Missing)
		writeGiven(e, "challenger", r.Outcome.Challenger)
	}
}

func writeShadows(e *jx.Encoder, shadows []fraud.Shadow) {
	e.FieldStart("shadows")
	e.ArrStart()
	for _, s := range shadows {
		e.ObjStart()
		writeText(e, "name", s.Name)
		if writeText(e, "decision", string(s.Decision)); !fraud.IsMissing(s.Score) {
			writeNumber(e, "score", s.Score)
		}
		writeGiven(e, "rule", s.Rule)
		e.ObjEnd()
	}
	e.ArrEnd()
}

func writeRecord(e *jx.Encoder, r *fraud.Record) {
	writeDecision(e, r)
	e.Field("payment", func(e *jx.Encoder) { e.Obj(func(e *jx.Encoder) { writePayment(e, &r.Transaction) }) })
	if n := len(r.Labels); n > 0 {
		writeText(e, "label", string(r.Labels[n-1].Class))
		e.FieldStart("labels")
		e.ArrStart()
		for _, label := range r.Labels {
			e.ObjStart()
			writeText(e, "label", string(label.Class))
			writeTime(e, "time", label.Time)
			writeGiven(e, "by", label.By)
			writeGiven(e, "key", label.Key)
			e.ObjEnd()
		}
		e.ArrEnd()
	}
	if r.Revision().Shadowed {
		writeShadows(e, r.Outcome.Shadows)
	}
	if r.Outcome == nil || r.Outcome.Evidence == nil {
		return
	}
	evidence := r.Outcome.Evidence
	e.FieldStart("features")
	e.ObjStart()
	for i, feature := range evidence.Edition.Numbers {
		writeNumber(e, feature, evidence.Numbers[i]) // which is null if it is missing
	}
	for i, feature := range evidence.Edition.Texts {
		writeText(e, feature, evidence.Texts[i])
	}
	e.ObjEnd()
	writeMap(e, "models", evidence.Edition.Models, writeText)
}

func writeRecords(e *jx.Encoder, field string, records []*fraud.Record) {
	e.FieldStart(field)
	e.ArrStart()
	for _, record := range records {
		e.Obj(func(e *jx.Encoder) { writeRecord(e, record) })
	}
	e.ArrEnd()
}

func writePayment(e *jx.Encoder, tx *fraud.Transaction) {
	writeText(e, "id", tx.ID)
	writeText(e, "account", tx.Account)
	writeExact(e, "amount", tx.Amount)
	writeTime(e, "time", tx.Time)
	writeGiven(e, "currency", tx.Currency)
	writeGiven(e, "merchant", tx.Merchant)
	writeGiven(e, "category", tx.Category)
	writeGiven(e, "country", tx.Country)
	writeGiven(e, "home_country", tx.HomeCountry)
	if tx.Place.Known {
		writeExact(e, "lat", tx.Place.Lat)
		writeExact(e, "lon", tx.Place.Lon)
	}
	if tx.CardPresent != fraud.Unknown {
		e.FieldStart("card_present")
		e.Bool(tx.CardPresent == fraud.Yes)
	}
	writeGiven(e, "device", tx.Device)
	writeTime(e, "account_opened", tx.AccountOpened)
	writeMap(e, "attributes", tx.Attributes, writeText)
	writeMap(e, "features", tx.Features, writeNumber)
}

// writeGiven, writeTime and writeMap leave out a field that has no value.
func writeGiven(e *jx.Encoder, field, text string) {
	if text != "" {
		writeText(e, field, text)
	}
}

func writeTime(e *jx.Encoder, field string, t time.Time) {
	if !t.IsZero() {
		var room [len(time.RFC3339Nano)]byte
		e.FieldStart(field)
		e.ByteStr(t.AppendFormat(room[:0], time.RFC3339Nano))
	}
}

func writeMap[V string | float32](e *jx.Encoder, field string, values map[string]V, write func(*jx.Encoder, string, V)) {
	if len(values) == 0 {
		return
	}
	e.FieldStart(field)
	e.ObjStart()
	for _, key := range slices.Sorted(maps.Keys(values)) {
		write(e, key, values[key])
	}
	e.ObjEnd()
}

func writeExact(e *jx.Encoder, field string, x float64) {
	e.FieldStart(field)
	e.Float64(x)
}
