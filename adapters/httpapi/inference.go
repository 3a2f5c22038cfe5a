package httpapi

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/go-faster/jx"
	"github.com/valyala/fasthttp"

	"github.com/fraudd/fraudd/core/access"
	"github.com/fraudd/fraudd/core/buildinfo"
	"github.com/fraudd/fraudd/core/inference"
)

// jsonLengthHeader says where a body's JSON ends and its binary tensors begin.
const jsonLengthHeader = "Inference-Header-Content-Length"

// inferenceRoutes are those of the Open Inference Protocol.
func (s *Server) inferenceRoutes() []route {
	var routes []route
	for _, model := range []string{"/v2/models/{model}", "/v2/models/{model}/versions/{version}"} {
		routes = append(routes,
			route{http.MethodPost, model + "/infer", access.Decide, s.infer},
			route{http.MethodGet, model + "/ready", access.Anyone, s.modelReady},
			route{http.MethodGet, model, access.Decide, s.modelMetadata},
		)
	}
	return append(routes,
		route{http.MethodGet, "/v2", access.Decide, serverMetadata},
		route{http.MethodGet, "/v2/health/live", access.Anyone, serverLive},
		route{http.MethodGet, "/v2/health/ready", access.Anyone, s.serverReady},
	)
}

func serverLive(c *fasthttp.RequestCtx, _ params) error {
	reply(c, http.StatusOK, writeLive)
	return nil
}

func writeLive(e *jx.Encoder) {
	e.FieldStart("live")
	e.Bool(true)
}

func (s *Server) serverReady(c *fasthttp.RequestCtx, _ params) error {
	judge := s.service.Hold()
	defer judge.Release()
	replyReady(c, s.Gate.Ready() == nil && judge.Ready() == nil, writeLive)
	return nil
}

func (s *Server) modelReady(c *fasthttp.RequestCtx, p params) error {
	judge := s.service.Hold()
	defer judge.Release()
	if model, err := inference.Find(judge.Service, p[0], p[1]); err == nil {
		replyReady(c, model.Ready(), func(e *jx.Encoder) { writeText(e, "name", model.Name()) })
	} else { // which would list the models to a caller with no key
		refuse(c, http.StatusNotFound, errors.New("no such model or version"))
	}
	return nil
}

func replyReady(c *fasthttp.RequestCtx, ready bool, about func(*jx.Encoder)) {
	status := http.StatusOK
	if !ready {
		status = http.StatusServiceUnavailable
	}
	reply(c, status, func(e *jx.Encoder) {
		about(e)
		e.FieldStart("ready")
		e.Bool(ready)
	})
}

func serverMetadata(c *fasthttp.RequestCtx, _ params) error {
	reply(c, http.StatusOK, func(e *jx.Encoder) {
		writeText(e, "name", inference.Server)
		writeText(e, "version", buildinfo.Version())
		writeList(e, "extensions", []string{inference.Extension})
	})
	return nil
}

func (s *Server) modelMetadata(c *fasthttp.RequestCtx, p params) error {
	judge := s.service.Hold()
	defer judge.Release()
	model, err := inference.Find(judge.Service, p[0], p[1])
	if err != nil {
		return err
	}
	reply(c, http.StatusOK, func(e *jx.Encoder) {
		writeText(e, "name", model.Name())
		writeList(e, "versions", []string{inference.Version})
		writeText(e, "platform", inference.Platform)
		writeTensorHeaders(e, "inputs", model.Inputs())
		writeTensorHeaders(e, "outputs", model.Outputs())
	})
	return nil
}

func (s *Server) infer(c *fasthttp.RequestCtx, p params) error {
	judge, r := s.service.Hold(), newInferRequest()
	defer judge.Release()
	defer r.release()
	model, err := inference.Find(judge.Service, p[0], p[1])
	if err != nil {
		return err
	}
	if err := r.decode(c.PostBody(), view(c.Request.Header.Peek(jsonLengthHeader))); err != nil {
		return err
	}
	answer, err := model.Infer(context.Background(), r.Request) // as in score
	if err == nil {
		replyAnswer(c, model, r, answer)
	}
	return err
}

func replyAnswer(c *fasthttp.RequestCtx, model inference.Model, r *inferRequest, answer inference.Answer) {
	var packed []byte
	anyPacked := false
	reply(c, http.StatusOK, func(e *jx.Encoder) {
		writeText(e, "model_name", model.Name())
		writeText(e, "model_version", inference.Version)
		writeGiven(e, "id", r.id)
		e.FieldStart("parameters")
		e.ObjStart()
		for _, p := range answer.Parameters {
			writeText(e, p.Name, p.Value)
		}
		e.ObjEnd()
		e.FieldStart("outputs")
		e.ArrStart()
		for i := range answer.Outputs {
			output := &answer.Outputs[i]
			e.ObjStart()
			if writeTensorHeader(e, output.Header); r.wantsPacked(i) {
				packed, anyPacked = output.AppendPacked(packed), true
				writePackedSize(e, output.PackedSize())
			} else {
				writeTensorData(e, output)
			}
			e.ObjEnd()
		}
		e.ArrEnd()
	})
	if anyPacked {
		c.Response.Header.Set(jsonLengthHeader, strconv.Itoa(len(c.Response.Body())))
		c.SetContentType("application/octet-stream")
		c.Response.AppendBody(packed)
	}
}

func writeTensorHeaders(e *jx.Encoder, field string, headers []inference.Header) {
	e.FieldStart(field)
	e.ArrStart()
	for _, h := range headers {
		e.Obj(func(e *jx.Encoder) { writeTensorHeader(e, h) })
	}
	e.ArrEnd()
}

func writeTensorHeader(e *jx.Encoder, h inference.Header) {
	writeText(e, "name", h.Name)
	writeText(e, "datatype", string(h.Datatype))
	e.FieldStart("shape")
	e.ArrStart()
	for _, n := range h.Shape {
		e.Int64(n)
	}
	e.ArrEnd()
}

func writePackedSize(e *jx.Encoder, size int) {
	e.FieldStart("parameters")
	e.ObjStart()
	e.FieldStart("binary_data_size")
	e.Int(size)
	e.ObjEnd()
}

func writeTensorData(e *jx.Encoder, output *inference.Output) {
	if output.Datatype == inference.Bytes {
		writeList(e, "data", output.Texts)
		return
	}
	e.FieldStart("data")
	e.ArrStart()
	for _, x := range output.Numbers {
		e.Float32(x) // null for a missing one
	}
	e.ArrEnd()
}
