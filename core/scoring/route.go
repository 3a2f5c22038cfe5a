package scoring

import "slices"

// Route is how a row came by its score.
type Route struct {
	// Stage names the scorer that settled the row.
	Stage string
	// Passed counts the gates that the row went through.
	Passed int
	// Lost names the scorers that failed on the way, and Err says how.
	Lost []string
	Err  error
	// Doubtful says that the row needed one of them, so its score cannot let it through.
	Doubtful bool
}

// lose adds scorers to those that are lost.
func (r *Route) lose(err error, names ...string) {
	for _, name := range names {
		if !slices.Contains(r.Lost, name) {
			r.Lost = append(slices.Clip(r.Lost), name)
		}
	}
	if r.Err == nil {
		r.Err = err
	}
}

// losing is lose for a route that other rows may share.
func (r *Route) losing(err error, names ...string) *Route {
	if err == nil {
		return r
	}
	changed := *r
	changed.lose(err, names...)
	return &changed
}

// whole returns an error unless no row lost a scorer.
func whole(routes []*Route) error {
	for _, route := range routes {
		if route.Err != nil {
			return route.Err
		}
	}
	return nil
}
