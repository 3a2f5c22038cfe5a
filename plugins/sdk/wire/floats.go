//go:build !(mips || mips64 || ppc64 || s390x)

package wire

import "unsafe"

const floatBytes = 4

// bytesOf views numbers as the bytes that the protocol wants. The build constraint
// leaves out the big-endian processors, on which those would be other bytes.
func bytesOf(numbers []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), floatBytes*len(numbers))
}

// floatsOf is the reverse of bytesOf.
func floatsOf(packed []byte) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(packed))), len(packed)/floatBytes)
}
