//go:build !(mips || mips64 || ppc64 || s390x)

package wire

import "unsafe"

const floatBytes = 4

// bytesOf views numbers as the bytes that the protocol wants. The build constraint
// leaves out the big-endian processors, on which those would be other bytes.
func bytesOf(numbers []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), floatBytes*len(numbers))
}

// appendFloats appends the numbers that packed holds.
func appendFloats(numbers []float32, packed []byte) []float32 {
	from := len(numbers)
	numbers = append(numbers, make([]float32, len(packed)/floatBytes)...)
	copy(bytesOf(numbers[from:]), packed)
	return numbers
}
