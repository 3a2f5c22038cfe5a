// Package backup copies all of a store to one file, and from there to a store of any kind.
//
// The file is a line with its version, and then a Zstandard stream of frames. A frame is a byte for
// its kind, a length as a varint, and that many bytes.
package backup

const (
	magic   = "fraudd backup "
	version = "1"
)

// The kinds of frame.
const (
	cardKeyFrame    = 'k' // the first
	checkpointFrame = 'c' // a part of it
	editionFrame    = 'e' // before any evidence that names it
	evidenceFrame   = 'f' // of the next record
	recordFrame     = 'p' // with its position in front
	endFrame        = 'z' // the SHA-256 of all the frames before it
)

const (
	cardKeySize = 32
	// These bound the memory that a reader needs, whatever a file claims.
	window       = 4 << 20
	longestFrame = 16 << 20
	mostKept     = 2 << 30 // of the checkpoint and the editions together

	batchLength = 1024
)
