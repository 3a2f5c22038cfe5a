package simulate

import "testing"

func TestPlansDoNotPileUp(t *testing.T) {
	const accounts = 100
	w := newWorld(1, accounts, Defaults().Start)
	for range 500 {
		if w.liveOneDay(); len(w.planned) > accounts {
			t.Fatalf("on %v, %d payments are held for later days", w.today, len(w.planned))
		}
	}
}
