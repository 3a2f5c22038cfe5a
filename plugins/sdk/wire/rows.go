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
	end, size := min(from+pieceRows, rows.N), 0
	for i := from; i < end; i++ {
		size += floatBytes * rows.Width
		for _, text := range rows.TextRow(i) {
			size += textOverhead + len(text)
		}
		if size > pieceBytes {
			return max(i, from+1)
		}
	}
	return end
}

// packRows makes packed stand for rows, whose numbers it shares.
func packRows(packed *pluginv1.Rows, rows fraud.Rows) *pluginv1.Rows {
	packed.Count = uint32(rows.N)
	packed.Numbers = bytesOf(rows.Numbers)
	packed.Texts = appendUTF8(packed.Texts[:0], rows.Texts)
	return packed
}

// appendRows appends packed to rows, whose widths it must have.
func appendRows(rows fraud.Rows, packed *pluginv1.Rows) (fraud.Rows, error) {
	n, numbers, texts := int(packed.GetCount()), packed.GetNumbers(), packed.GetTexts()
	if len(numbers) != floatBytes*n*rows.Width || len(texts) != n*rows.TextWidth {
		return rows, fmt.Errorf("%d bytes and %d texts are not %d rows of %d numbers and %d texts",
			len(numbers), len(texts), n, rows.Width, rows.TextWidth)
	}
	rows.N += n
	rows.Numbers = appendFloats(rows.Numbers, numbers)
	rows.Texts = append(rows.Texts, texts...)
	return rows, nil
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
