package httpapi

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-faster/jx"
	"github.com/valyala/fasthttp"

	"github.com/fraudd/fraudd/core/deciding"
)

func (s *Server) list(c *fasthttp.RequestCtx, _ params) (err error) {
	var q deciding.Query
	q.Limit, err = readPageQuery(c,
		[]string{"account", "decision", "rule", "label", "from", "until", "cursor"},
		[]*string{&q.Account, &q.Decision, &q.Rule, &q.Label, &q.From, &q.Until, &q.Cursor})
	if err != nil {
		return err
	}
	page, next, err := s.service.List(context.Background(), q)
	if err != nil {
		return err
	}
	reply(c, http.StatusOK, func(e *jx.Encoder) {
		writeRecords(e, "decisions", page)
		writeGiven(e, "next", next)
	})
	return nil
}

func (s *Server) reviews(c *fasthttp.RequestCtx, _ params) (err error) {
	var q deciding.ReviewQuery
	var minAmount string
	q.Limit, err = readPageQuery(c,
		[]string{"account", "merchant", "rule", "min_amount", "from", "until", "cursor"},
		[]*string{&q.Account, &q.Merchant, &q.Rule, &minAmount, &q.From, &q.Until, &q.Cursor})
	if err != nil {
		return err
	}
	if q.MinAmount, err = strconv.ParseFloat(minAmount, 64); err != nil && minAmount != "" {
		return fmt.Errorf(`"min_amount" is %.40q; it must be a number, as in 12.5`, minAmount)
	}
	page, err := s.service.Reviews(context.Background(), q)
	if err != nil {
		return err
	}
	reply(c, http.StatusOK, func(e *jx.Encoder) {
		e.FieldStart("reviews")
		e.ArrStart()
		for _, record := range page.Records {
			e.ObjStart()
			writeRecord(e, record)
			writeExact(e, "expected_loss", record.ExpectedLoss())
			e.ObjEnd()
		}
		e.ArrEnd()
		e.Field("open", func(e *jx.Encoder) { e.Int(page.Open) })
		writeGiven(e, "next", page.Cursor)
	})
	return nil
}

// readPageQuery reads each named parameter into its value, and returns the limit, or 0 for none.
func readPageQuery(c *fasthttp.RequestCtx, names []string, values []*string) (int, error) {
	var text string
	names, values = append(names, "limit"), append(values, &text)
	for key, value := range c.QueryArgs().All() {
		i := slices.Index(names, string(key))
		if i < 0 {
			return 0, unknownField(string(key), names)
		} else if *values[i] != "" {
			return 0, fmt.Errorf("%q is given twice", key)
		}
		*values[i] = string(value)
	}
	limit, _ := strconv.Atoi(text)
	if text != "" && limit == 0 {
		return 0, fmt.Errorf(`"limit" is %.40q; it must be a whole number from 1 on`, text)
	}
	return limit, nil
}
