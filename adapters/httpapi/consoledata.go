package httpapi

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/go-faster/jx"
	"github.com/valyala/fasthttp"

	"github.com/fraudd/fraudd/core/access"
	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/fraud"
)

// The console shows so many of an account's payments on each side of one.
const shownBefore, shownAfter = 12, 5

// door spares the console a refusal, and the log its line, just to learn that a key is needed.
func (s *Server) door(c *fasthttp.RequestCtx, _ params) error {
	reply(c, http.StatusOK, func(e *jx.Encoder) { writeFlag(e, "locked", len(s.Gate.Rules().Keys) > 0) })
	return nil
}

func session(c *fasthttp.RequestCtx, _ params) error {
	key := callerOf(c)
	reply(c, http.StatusOK, func(e *jx.Encoder) {
		if key != nil {
			writeText(e, "key", key.Name)
		}
		for _, role := range []access.Role{access.Read, access.Label} {
			writeFlag(e, string(role), key == nil || key.Allows(role))
		}
	})
	return nil
}

func (s *Server) overview(c *fasthttp.RequestCtx, _ params) error {
	body, err := s.Console.Overview()
	return replyJSON(c, body, err)
}

func (s *Server) lineup(c *fasthttp.RequestCtx, _ params) error {
	judge := s.service.Hold()
	defer judge.Release()
	body, err := json.Marshal(judge.Lineup())
	return replyJSON(c, body, err)
}

func replyJSON(c *fasthttp.RequestCtx, body []byte, err error) error {
	if err != nil {
		refuse(c, http.StatusInternalServerError, err)
	} else {
		c.Success(jsonType, body)
	}
	return nil
}

// asked takes the id from the query, since a browser would tidy one such as ".." out of a path.
func (s *Server) asked(c *fasthttp.RequestCtx) (*fraud.Record, error) {
	return s.service.Get(context.Background(), string(c.QueryArgs().Peek("id")))
}

func (s *Server) payment(c *fasthttp.RequestCtx, _ params) error {
	record, err := s.asked(c)
	if err != nil {
		return err
	}
	earlier, later, err := s.service.Neighbours(context.Background(), record, shownBefore, shownAfter)
	if err == nil {
		reply(c, http.StatusOK, func(e *jx.Encoder) {
			writeRecord(e, record)
			writeRecords(e, "earlier", earlier)
			writeRecords(e, "later", later)
		})
	}
	return err
}

func (s *Server) explanation(c *fasthttp.RequestCtx, _ params) error {
	record, err := s.asked(c)
	if err != nil {
		return err
	}
	explanation, err := s.service.Explain(context.Background(), record)
	reply(c, http.StatusOK, func(e *jx.Encoder) {
		if err != nil {
			writeError(e, err)
			return
		}
		writeReasons(e, explanation.Reasons)
		writeNumber(e, "score", explanation.Score)
		writeFlag(e, "faithful", explanation.Faithful)
	})
	return nil
}

func (s *Server) rehearse(c *fasthttp.RequestCtx, _ params) error {
	var payment deciding.Payment
	if err := readPayment(&payment, c); err != nil {
		return err
	}
	record, err := s.service.Rehearse(context.Background(), &payment)
	if err == nil {
		reply(c, http.StatusOK, func(e *jx.Encoder) { writeRecord(e, record) })
	}
	return err
}

func writeFlag(e *jx.Encoder, field string, flag bool) {
	e.FieldStart(field)
	e.Bool(flag)
}
