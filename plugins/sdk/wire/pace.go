package wire

import "time"

// brief is a wait that a small call may be asked to bear for the sake of others.
const brief = 2 * time.Millisecond

// pace learns how many rows a hop can carry and still be short. It starts at one, as
// nothing is known of what a row costs.
type pace struct {
	timeout time.Duration
	rows    int
	// toll is the time of a hop with next to no rows.
	toll time.Duration
}

// target is how long a full hop should take. Where the toll is high, as in Python,
// hops are longer, or little but tolls would be paid.
func (p *pace) target() time.Duration { return p.toll + min(max(3*p.toll, brief), p.timeout/8) }

// observe learns from a hop. A busy machine only ever adds time, so a quick hop is
// believed at once and slow ones by degrees.
func (p *pace) observe(rows int, took time.Duration) {
	took = max(took, time.Microsecond)
	if p.toll == 0 || took < p.toll {
		p.toll = took
	} else if rows == 1 {
		p.toll = min(took, p.toll+p.toll/8)
	}

	if took > p.target() {
		p.shrink()
	}
	fits := time.Duration(rows) * p.target() / took
	p.rows = max(p.rows, int(min(fits, pieceRows)))
}

func (p *pace) shrink() { p.rows = (p.rows + 1) / 2 }
