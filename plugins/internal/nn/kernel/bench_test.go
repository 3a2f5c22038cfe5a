package kernel

import (
	"fmt"
	"testing"
)

func BenchmarkAffine(b *testing.B) {
	for _, s := range supported() {
		for _, shape := range [][3]int{{1, 14, 32}, {48, 14, 32}, {48, 32, 16}, {48, 16, 3}, {2048, 128, 64}, {48, 2548, 32}} {
			m, k, n := shape[0], shape[1], shape[2]
			b.Run(fmt.Sprintf("%s/%dx%dx%d", s.name, m, k, n), func(b *testing.B) {
				y, x, w, bias := NewMatrix(m, n), NewMatrix(m, k), NewMatrix(k, n), NewMatrix(1, n)
				with(s, func() {
					for b.Loop() {
						Affine(y, x, w, bias, true)
					}
				})
				b.ReportMetric(float64(2*m*k*n*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
			})
		}
	}
}
