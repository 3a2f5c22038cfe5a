package httpapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/go-faster/jx"
	"github.com/valyala/fasthttp"

	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/spelling"
)

var paymentMembers = []member[deciding.Payment]{
	{"id", func(p *deciding.Payment, v jx.Raw) error { return readText(&p.ID, v) }},
	{"account", func(p *deciding.Payment, v jx.Raw) error { return readText(&p.Account, v) }},
	{"amount", func(p *deciding.Payment, v jx.Raw) error { return readNumber(&p.Amount, v) }},
	{"time", func(p *deciding.Payment, v jx.Raw) error { return readTime(&p.Time, v) }},
	{"currency", func(p *deciding.Payment, v jx.Raw) error { return readText(&p.Currency, v) }},
	{"merchant", func(p *deciding.Payment, v jx.Raw) error { return readText(&p.Merchant, v) }},
	{"category", func(p *deciding.Payment, v jx.Raw) error { return readText(&p.Category, v) }},
	{"country", func(p *deciding.Payment, v jx.Raw) error { return readText(&p.Country, v) }},
	{"home_country", func(p *deciding.Payment, v jx.Raw) error { return readText(&p.HomeCountry, v) }},
	{"lat", func(p *deciding.Payment, v jx.Raw) error { return readNumber(&p.Lat, v) }},
	{"lon", func(p *deciding.Payment, v jx.Raw) error { return readNumber(&p.Lon, v) }},
	{"card_present", func(p *deciding.Payment, v jx.Raw) error {
		p.CardPresent = new(bool)
		return readBool(p.CardPresent, v)
	}},
	{"device", func(p *deciding.Payment, v jx.Raw) error { return readText(&p.Device, v) }},
	{"account_opened", func(p *deciding.Payment, v jx.Raw) error { return readTime(&p.AccountOpened, v) }},
	{"attributes", func(p *deciding.Payment, v jx.Raw) error { return readMap(&p.Attributes, v, readAttribute) }},
	{"features", func(p *deciding.Payment, v jx.Raw) error { return readMap(&p.Features, v, readFeature) }},
	{"explain", func(p *deciding.Payment, v jx.Raw) error { return readBool(&p.Explain, v) }},
}

var labelMembers = []member[deciding.Labelling]{
	{"id", func(l *deciding.Labelling, v jx.Raw) error { return readText(&l.ID, v) }},
	{"label", func(l *deciding.Labelling, v jx.Raw) error { return readString(&l.Label, v) }},
	{"time", func(l *deciding.Labelling, v jx.Raw) error { return readTime(&l.Time, v) }},
	{"by", func(l *deciding.Labelling, v jx.Raw) error { return readText(&l.By, v) }},
}

func readTime(into *string, value jx.Raw) error {
	if readString(into, value) != nil || *into == "" {
		return errors.New(`must be a time in quotes, as in "2025-03-31T14:00:00Z"`)
	}
	return nil
}

func readAttribute(into *string, value jx.Raw) error {
	if value.Type() == jx.Bool {
		*into = string(value)
		return nil
	}
	return readText(into, value)
}

func readFeature(into *float32, value jx.Raw) error {
	if value.Type() == jx.Bool {
		x, _ := spelling.Flag(value)
		*into = float32(x)
		return nil
	}
	var x *float64
	err := readNumber(&x, value)
	if err == nil {
		*into = fraud.Narrow(*x)
	}
	return err
}

func readPayment(into *deciding.Payment, c *fasthttp.RequestCtx) error {
	body, err := wholeValue(c.PostBody())
	if err != nil {
		return err
	} else if body.Type() != jx.Object {
		return errors.New(`the body is not a JSON object; send one payment, as in {"id": "p1", "account": "a1", "amount": 12.5}`)
	}
	return readObject(into, body, paymentMembers)
}

func (s *Server) decide(c *fasthttp.RequestCtx, _ params) error {
	var payment deciding.Payment
	if err := readPayment(&payment, c); err != nil {
		return err
	}
	record, err := s.service.Decide(&payment)
	if errors.Is(err, deciding.ErrUnavailable) {
		replyUnstored(c, err, s.service.OnFailure())
		return nil
	} else if err == nil {
		reply(c, http.StatusOK, func(e *jx.Encoder) { writeDecision(e, record) })
	}
	return err
}

func (s *Server) label(c *fasthttp.RequestCtx, _ params) error {
	labels, err := readLabels(c)
	if key := callerOf(c); key != nil {
		for i := range labels {
			labels[i].Key = key.Name
		}
	}
	if err == nil {
		err = s.service.Label(context.Background(), labels)
	}
	if err == nil {
		reply(c, http.StatusOK, func(e *jx.Encoder) { e.Field("labelled", func(e *jx.Encoder) { e.Int(len(labels)) }) })
	}
	return err
}

// readLabels takes one label, a list of them, or the form that gRPC has, {"labels": [...]}.
func readLabels(c *fasthttp.RequestCtx) (labels []deciding.Labelling, err error) {
	body, err := wholeValue(c.PostBody())
	if err != nil {
		return nil, err
	}
	var list jx.Raw
	wrapper := []member[jx.Raw]{{"labels", func(list *jx.Raw, v jx.Raw) error { *list = v; return nil }}}
	if readObject(&list, body, wrapper) == nil && list != nil {
		body = list
	}
	switch body.Type() {
	case jx.Object:
		labels = make([]deciding.Labelling, 1)
		return labels, readObject(&labels[0], body, labelMembers)
	case jx.Array:
		d := jx.DecodeBytes(body)
		for items, _ := d.ArrIter(); items.Next() && len(labels) <= deciding.MaxLabels; {
			item, _ := d.Raw() // its syntax has been checked
			labels = append(labels, deciding.Labelling{})
			if err := readObject(&labels[len(labels)-1], item, labelMembers); err != nil {
				return nil, fmt.Errorf("labels[%d]: %w", len(labels)-1, err)
			}
		}
		return labels, nil
	}
	return nil, errors.New(`send {"id": ..., "label": "fraudulent"}, or a list of such objects`)
}

func (s *Server) get(c *fasthttp.RequestCtx, p params) error {
	id, err := url.PathUnescape(p[0])
	if err != nil {
		return fmt.Errorf(`"id": %w`, err)
	}
	record, err := s.service.Get(context.Background(), id)
	if err == nil {
		reply(c, http.StatusOK, func(e *jx.Encoder) { writeRecord(e, record) })
	}
	return err
}
