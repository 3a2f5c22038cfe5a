package wire

import (
	"fmt"
	"iter"
	"strings"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire/pluginv1"
)

const (
	// pieceBytes keeps a message well within gRPC's usual limit of 4 MiB.
	pieceBytes = 1 << 20
	// pieceRows keeps the work of one message within what one deadline can cover.
	pieceRows = 4096
	// textOverhead is the most that protobuf adds to a text.
	textOverhead = 6
)

// pieces cuts rows into ranges that each fit a message, or else hold one row.
func pieces(rows fraud.Rows) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from := 0; from < rows.N; {
			to := pieceEnd(rows, from)
			if !yield(from, to) {
				return
			}
			from = to
		}
	}
}

func pieceEnd(rows fraud.Rows, from int) int {
	n, _ := fitting(rows.Slice(from, rows.N), pieceRows, pieceBytes)
	return from + max(n, 1)
}

// fitting counts the first rows, up to most, that fit in room bytes, and gives their size.
func fitting(rows fraud.Rows, most, room int) (n, size int) {
	most, numbers := min(most, rows.N), floatBytes*rows.Width
	if rows.TextWidth == 0 {
		n = min(most, room/max(numbers, 1))
		return n, n * numbers
	}
	for ; n < most; n++ {
		next := size + numbers
		for _, text := range rows.TextRow(n) {
			next += textOverhead + len(text)
		}
		if next > room {
			break
		}
		size = next
	}
	return n, size
}

// packRows makes packed stand for rows, whose numbers it shares.
func packRows(packed *pluginv1.Rows, rows fraud.Rows) *pluginv1.Rows {
	packed.Count = uint32(rows.N)
	packed.Numbers = bytesOf(rows.Numbers)
	packed.Texts = appendUTF8(packed.Texts[:0], rows.Texts)
	return packed
}

// viewRows returns packed as rows of the given widths, which share its memory.
func viewRows(packed *pluginv1.Rows, width, textWidth int) (fraud.Rows, error) {
	n, numbers, texts := int(packed.GetCount()), packed.GetNumbers(), packed.GetTexts()
	if len(numbers) != floatBytes*n*width || len(texts) != n*textWidth {
		return fraud.Rows{}, fmt.Errorf("%d bytes and %d texts are not %d rows of %d numbers and %d texts",
			len(numbers), len(texts), n, width, textWidth)
	}
	return fraud.Rows{N: n, Numbers: floatsOf(numbers), Width: width, Texts: texts, TextWidth: textWidth}, nil
}

// appendRows appends packed to rows, whose widths it must have.
func appendRows(rows fraud.Rows, packed *pluginv1.Rows) (fraud.Rows, error) {
	more, err := viewRows(packed, rows.Width, rows.TextWidth)
	return joinRows(rows, more), err
}

func joinRows(rows, more fraud.Rows) fraud.Rows {
	rows.N += more.N
	rows.Numbers = append(rows.Numbers, more.Numbers...)
	rows.Texts = append(rows.Texts, more.Texts...)
	return rows
}

// roomFor returns no rows, with room for n of the layout.
func roomFor(n int, layout fraud.Layout) fraud.Rows {
	return fraud.NewRows(n, len(layout.Numbers), len(layout.Texts)).Slice(0, 0)
}

func packLayout(layout fraud.Layout) *pluginv1.Layout {
	return &pluginv1.Layout{
		Numbers: appendUTF8(nil, layout.Numbers),
		Texts:   appendUTF8(nil, layout.Texts),
		Classes: appendUTF8(nil, layout.Classes),
	}
}

func unpackLayout(packed *pluginv1.Layout) fraud.Layout {
	return fraud.Layout{Numbers: packed.GetNumbers(), Texts: packed.GetTexts(), Classes: packed.GetClasses()}
}

// echoes reports whether a plugin that was sent one layout gave the same back.
func echoes(got, sent fraud.Layout) bool { return got.Equal(unpackLayout(packLayout(sent))) }

// appendUTF8 appends texts as protobuf insists on having them, so that a stray
// byte in one merchant's name does not fail a whole batch.
func appendUTF8(dst, texts []string) []string {
	for _, text := range texts {
		dst = append(dst, validUTF8(text))
	}
	return dst
}

func validUTF8(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
