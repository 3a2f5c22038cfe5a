package httpapi

func (s *Server) inferenceRoutes() []route { return nil }
