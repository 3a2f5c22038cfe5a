package lanetest

import (
	"testing"
	"time"
)

func TestAScorerSaysWhichLaneItUses(t *testing.T) {
	for _, c := range []struct {
		role                     string
		claims, shares, fellBack bool
	}{
		{"honest", true, true, false},
		{"honest", false, false, false},
		{"no memory", true, false, true},
	} {
		p := start(t, c.role)
		p.about.Shares = c.claims
		s := p.load(t, plain(), time.Minute)
		if awaitRecovery(t, s); s.Shares() != c.shares || s.FellBack() != c.fellBack {
			t.Errorf("%+v: it shares: %v, and fell back: %v", c, s.Shares(), s.FellBack())
		}
		s.Close()
	}
}
