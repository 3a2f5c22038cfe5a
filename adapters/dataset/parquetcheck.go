package dataset

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// parquet-go makes room for whatever a file claims to hold, and running out of memory is no
// panic to recover from. So the claims of the footer and of each page's header are checked first.

// harmless is a count of bytes or values that a page may claim, whatever the footer says.
const harmless = 1 << 20

// checkFooter leaves a footer that cannot be found for parquet-go to report.
func checkFooter(file io.ReaderAt, size int64) error {
	var tail [8]byte
	if _, err := file.ReadAt(tail[:], size-int64(len(tail))); err != nil {
		return err
	}
	length, end := int64(binary.LittleEndian.Uint32(tail[:])), size-int64(len(tail))
	if length > end || string(tail[4:]) != parquetMagic {
		return nil
	}
	return decodeClaims(bufio.NewReader(io.NewSectionReader(file, end-length, length)), length, new(format.FileMetaData))
}

// checkPages walks through one column of a group of rows.
func checkPages(file *io.SectionReader, chunk *format.ColumnMetaData, rows int64) error {
	at := cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset)
	end := at + min(chunk.TotalCompressedSize, file.Size()-at)
	buffer := bufio.NewReaderSize(nil, 512)
	for at < end {
		rest := io.NewSectionReader(file, at, end-at)
		buffer.Reset(rest)
		var h format.PageHeader
		if err := decodeClaims(buffer, end-at, &h); err != nil {
			return err
		}
		read, _ := rest.Seek(0, io.SeekCurrent)
		body, stored, size := at+read-int64(buffer.Buffered()), int64(h.CompressedPageSize), int64(h.UncompressedPageSize)
		values := max(h.DataPageHeader.V.NumValues, h.DataPageHeaderV2.V.NumValues)
		if stored < 0 || stored > end-body || size < 0 || size > max(chunk.TotalUncompressedSize, harmless) ||
			int64(values) > max(rows, harmless) || int64(h.DictionaryPageHeader.V.NumValues) > max(size, harmless) {
			return fmt.Errorf("the page at byte %d claims more than its column has", at)
		}
		if chunk.Codec == format.Lz4Raw {
			if err := checkLZ4(buffer, &h); err != nil {
				return fmt.Errorf("the page at byte %d: %w", at, err)
			}
		}
		at = body + stored
	}
	return nil
}

// checkLZ4 unpacks a page, since parquet-go tries a damaged one again with twice the room, for ever.
func checkLZ4(body io.Reader, h *format.PageHeader) error {
	page := make([]byte, h.CompressedPageSize)
	if _, err := io.ReadFull(body, page); err != nil {
		return err
	}
	if v2 := h.DataPageHeaderV2.V; h.Type == format.DataPageV2 {
		if v2.IsCompressed.Valid && !v2.IsCompressed.V {
			return nil
		}
		page = page[v2.RepetitionLevelsByteLength:][v2.DefinitionLevelsByteLength:]
	}
	_, err := lz4.UncompressBlock(page, make([]byte, h.UncompressedPageSize))
	return err
}

// decodeClaims decodes the start of so many bytes, without its texts.
func decodeClaims[T format.FileMetaData | format.PageHeader](r *bufio.Reader, size int64, into *T) error {
	return thrift.NewDecoder(&claims{thriftReader: new(thrift.CompactProtocol).NewReader(r), bytes: r, items: size}).Decode(into)
}

// claims refuses lists with more items than there are bytes, and texts that are not there.
type claims struct {
	thriftReader
	bytes *bufio.Reader
	items int64
}

// thriftReader can be embedded without hiding its own method Reader.
type thriftReader = thrift.Reader

func (c *claims) ReadList() (thrift.List, error) {
	list, err := c.thriftReader.ReadList()
	if c.items -= int64(list.Size); c.items < 0 {
		return thrift.List{}, fmt.Errorf("there is no room for a list of %d", list.Size)
	}
	return list, err
}

func (c *claims) ReadBytes() ([]byte, error) {
	n, err := c.ReadLength()
	if err == nil {
		_, err = c.bytes.Discard(n)
	}
	return nil, err
}

func (c *claims) ReadString() (string, error) {
	_, err := c.ReadBytes()
	return "", err
}
