package gullnet

import "math/bits"

// algebra is a Clifford algebra. A multivector has one number for each blade, and
// the bits of a blade's index name its basis vectors: 0 is 1, 1 is e₁, 2 is e₂,
// 3 is e₁e₂, and so on.
type algebra struct {
	blades int
	// table is the geometric product, without the pairs of blades that give 0.
	table []term
}

// term says that blade left times blade right is sign times blade result.
type term struct {
	left, right, result int
	sign                float32
}

// newAlgebra derives the product from the signature, which holds the square of each
// basis vector. With no basis vectors, the algebra is the real numbers.
func newAlgebra(signature []int) algebra {
	a := algebra{blades: 1 << len(signature)}
	for left := range a.blades {
		for right := range a.blades {
			sign := 1
			for i, square := range signature {
				if right>>i&1 == 0 {
					continue
				}
				// eᵢ moves past each later vector of the left blade, and eⱼeᵢ = −eᵢeⱼ.
				if bits.OnesCount(uint(left>>(i+1)))%2 == 1 {
					sign = -sign
				}
				if left>>i&1 == 1 { // there it meets itself
					sign *= square
				}
			}
			if sign != 0 {
				a.table = append(a.table, term{left, right, left ^ right, float32(sign)})
			}
		}
	}
	return a
}

// multivectors counts those that it takes to hold some numbers.
func (a algebra) multivectors(numbers int) int { return (numbers + a.blades - 1) / a.blades }
