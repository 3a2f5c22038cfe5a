package dataset

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/fraudd/fraudd/core/fuzztest"
)

func TestIdsAsKeysAreRefused(t *testing.T) {
	var content strings.Builder
	for id := range 20_000 {
		fmt.Fprintf(&content, `{"sku%d":1}`+"\n", id)
	}
	_, err := streamed(t, content.String(), Options{}, numeric("sku1"), nil)
	wantError(t, err, "20000 different keys", "write ids as values")
}

func TestALongOuterNameIsNotRepeated(t *testing.T) {
	long := strings.Repeat("k", maxOuterName+1)
	f, err := open(t, `{"`+long+`":{"a":1,"b":2},"c":{"d":3}}`, Options{})
	must(t, err)
	equal(t, strings.Join(f.Columns(), " "), long+" c.d")

	var out bytes.Buffer
	must(t, parquet.NewWriter(&out, parquet.NewSchema("", parquet.Group{long: parquet.Group{"a": parquet.Int(32)}})).Close())
	_, err = open(t, out.String(), Options{})
	wantError(t, err, "longer than the limit of 256 bytes")
}

type oneText struct {
	X string `parquet:"x,dict"`
}

// withFirstPage returns a file whose first page has been changed. Its footer is mended to suit.
func withFirstPage(t *testing.T, content string, change func(h *format.PageHeader, body []byte)) string {
	t.Helper()
	file, err := parquet.OpenFile(strings.NewReader(content), int64(len(content)))
	must(t, err)
	footer, protocol := file.Metadata(), new(thrift.CompactProtocol)
	chunk := &footer.RowGroups[0].Columns[0].MetaData
	pages := []byte(content[len(parquetMagic):][:chunk.TotalCompressedSize])
	var h format.PageHeader
	r := protocol.NewReaderFromBytes(pages)
	must(t, thrift.NewDecoder(r).Decode(&h))
	body := pages[r.BytesRead():]
	h.CRC = 0 // as most writers leave it
	change(&h, body[:h.CompressedPageSize])
	header, err := thrift.Marshal(protocol, &h)
	must(t, err)
	chunk.TotalCompressedSize = int64(len(header) + len(body))
	end, err := thrift.Marshal(protocol, footer)
	must(t, err)
	return parquetMagic + string(header) + string(body) + withLength(end)
}

func withLength(footer []byte) string {
	return string(binary.LittleEndian.AppendUint32(footer, uint32(len(footer)))) + parquetMagic
}

func TestParquetsFalseClaimsAreGivenNoRoom(t *testing.T) {
	const vast = 1 << 30
	texts := asParquet(t, []oneText{{"one"}, {"two"}}, parquet.Compression(&parquet.Lz4Raw))
	numbers := asParquet(t, []struct{ X *float64 }{{new(1.0)}}, parquet.Compression(&parquet.Lz4Raw))
	for _, content := range []string{texts, numbers} {
		_, err := open(t, withFirstPage(t, content, func(*format.PageHeader, []byte) {}), Options{})
		must(t, err)
	}
	for name, content := range map[string]string{
		"columns":     parquetMagic + withLength([]byte("\x15\x02\x19\xfc\xff\xff\xff\xff\x07")),
		"stored size": withFirstPage(t, texts, func(h *format.PageHeader, _ []byte) { h.CompressedPageSize = vast }),
		"size":        withFirstPage(t, texts, func(h *format.PageHeader, _ []byte) { h.UncompressedPageSize = vast }),
		"words":       withFirstPage(t, texts, func(h *format.PageHeader, _ []byte) { h.DictionaryPageHeader.V.NumValues = vast }),
		"values":      withFirstPage(t, numbers, func(h *format.PageHeader, _ []byte) { h.DataPageHeaderV2.V.NumValues = vast }),
		"LZ4":         withFirstPage(t, texts, func(_ *format.PageHeader, body []byte) { body[0] = 0xff }),
	} {
		t.Run(name, func(t *testing.T) {
			fuzztest.Budget(t, 8<<20)
			_, err := open(t, content, Options{})
			wantError(t, err, "the Parquet data is cut off or damaged")
		})
	}
}

func TestABlocksTextsAreBounded(t *testing.T) {
	b := &block{text: make([]byte, maxParquetText, maxParquetText+1), cells: make([]span, 1), width: 1} // its memory is never touched
	c := parquetCursor{spell: func(text []byte, v parquet.Value) []byte { return append(text, v.ByteArray()...) }}
	if err := c.store(b, 0, []parquet.Value{parquet.ValueOf("x")}); !errors.Is(err, errLongTexts) {
		t.Errorf("got %v", err)
	}
}
