package feature

import (
	"encoding/binary"
	"math"
	"slices"
)

// A row numbers a payment in order of arrival. It may wrap round.
type row uint32

// A code stands for a value. Two values of one key's window share a code once in 2³² times.
type code uint32

const noCode code = 0

const chunkRows = 4096

// history holds what the windows need of each payment, once for all of them: its time, numbers,
// codes and place. Those lie side by side, since each payment of a key is a cache miss of its own.
// It grows at the back and shrinks at the front, a chunk at a time, and never moves.
type history struct {
	chunks      [][]byte
	first, next row
	// codesAt and pointAt are where those start among a payment's width bytes.
	codesAt, pointAt, width int

	// latest holds the latest time in each full chunk.
	latest []micros
	// clock is the middle time of the last full chunk, which a few stray times cannot move.
	clock micros
}

func newHistory(plan *windows) *history {
	h := &history{codesAt: 8 + 8*len(plan.numbers), clock: math.MinInt64}
	h.pointAt = h.codesAt + 4*len(plan.codes)
	if h.width = h.pointAt; plan.places {
		h.width += 4 * len(point{})
	}
	return h
}

// at returns a payment's bytes from an offset on.
func (h *history) at(r row, offset int) []byte {
	return h.chunks[(r-h.first)/chunkRows][int(r%chunkRows)*h.width+offset:]
}

var bytesOrder = binary.LittleEndian

func (h *history) time(r row) micros { return micros(bytesOrder.Uint64(h.at(r, 0))) }

func (h *history) number(r row, i int) float64 {
	return math.Float64frombits(bytesOrder.Uint64(h.at(r, 8+8*i)))
}

func (h *history) code(r row, i int) code { return code(bytesOrder.Uint32(h.at(r, h.codesAt+4*i))) }

func (h *history) point(r row) (p point) {
	bytes := h.at(r, h.pointAt)
	for axis := range p {
		p[axis] = int32(bytesOrder.Uint32(bytes[4*axis:]))
	}
	return p
}

func (h *history) alike(a, b row) bool {
	return slices.Equal(h.at(a, 0)[:h.width], h.at(b, 0)[:h.width])
}

// times and numbers gather those of some rows. Their loads overlap, as no branch waits for them.
func (h *history) times(room []micros, rows []row) []micros {
	times := slices.Grow(room[:0], len(rows))[:len(rows)]
	for j, r := range rows {
		times[j] = h.time(r)
	}
	return times
}

func (h *history) numbers(room []float64, rows []row, i int) []float64 {
	numbers := slices.Grow(room[:0], len(rows))[:len(rows)]
	for j, r := range rows {
		numbers[j] = h.number(r, i)
	}
	return numbers
}

// fetch brings some rows into the cache, all at once.
func (h *history) fetch(rows []row) (noise byte) {
	for _, r := range rows {
		bytes := h.at(r, 0)
		noise += bytes[0] + bytes[h.width-1]
	}
	return noise
}

// add keeps the payments of a batch, and returns the row of the first.
func (h *history) add(b *Batch) row {
	first := h.next
	for j, t := range b.times {
		if h.next%chunkRows == 0 {
			h.chunks = append(h.chunks, make([]byte, chunkRows*h.width))
		}
		bytes := bytesOrder.AppendUint64(h.at(h.next, 0)[:0], uint64(t))
		for _, column := range b.set.numbers {
			bytes = bytesOrder.AppendUint64(bytes, math.Float64bits(b.Columns[column].Exact[j]))
		}
		for _, codes := range b.codes {
			bytes = bytesOrder.AppendUint32(bytes, uint32(codes[j]))
		}
		if b.set.places {
			for _, x := range b.points[j] {
				bytes = bytesOrder.AppendUint32(bytes, uint32(x))
			}
		}
		if h.next++; h.next%chunkRows == 0 {
			h.closeChunk()
		}
	}
	return first
}

// rewind takes back what was added since a copy was made.
func (h *history) rewind(to history) {
	clear(h.chunks[len(to.chunks):])
	*h = to
}

func (h *history) closeChunk() {
	var sample [32]micros
	latest := micros(math.MinInt64)
	for i := range row(chunkRows) {
		t := h.time(h.next - chunkRows + i)
		latest, sample[int(i)*len(sample)/chunkRows] = max(latest, t), t
	}
	slices.Sort(sample[:])
	h.latest, h.clock = append(h.latest, latest), sample[len(sample)/2]
}

// spent counts the chunks at the front that hold nothing later than cutoff.
func (h *history) spent(cutoff micros) int {
	if n := slices.IndexFunc(h.latest, func(t micros) bool { return t > cutoff }); n >= 0 {
		return n
	}
	return len(h.latest)
}

func (h *history) drop(chunks int) {
	h.latest, h.chunks = slices.Delete(h.latest, 0, chunks), slices.Delete(h.chunks, 0, chunks)
	h.first += row(chunks * chunkRows)
}
