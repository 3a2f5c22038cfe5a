package scoring

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/fraudd/fraudd/core/fraud"
)

// Digest covers all that shapes a model's scores. Ensembles store it, so it must stay
// the same in every release.
func (m *Model) Digest() string {
	hash, fit := sha256.New(), m.Fit()
	// Writing to a hash cannot fail, nor can encoding values of a fixed size.
	fmt.Fprintf(hash, "%q%q%q", fit.Layout.Numbers, fit.Layout.Texts, fit.Layout.Classes)
	byName := func(a, b fraud.Tensor) int { return strings.Compare(a.Name, b.Name) }
	for _, t := range slices.SortedFunc(slices.Values(m.Tensors), byName) {
		_ = binary.Write(hash, binary.LittleEndian, t.Floats)
		hash.Write(t.Bytes)
	}
	if fit.Rules != nil {
		fmt.Fprintf(hash, "%x", fit.Rules.Alpha)
		for _, r := range fit.Rules.Rules {
			for _, c := range r.When {
				fmt.Fprintf(hash, "%d%t%x", c.Column, c.Above, c.Cut)
			}
			fmt.Fprintf(hash, "%x", r.Confidence)
		}
	}
	steps := slices.Clone(m.Calibration)
	if m.Routing != nil {
		steps = append(steps, m.Routing.Passed...)
		for _, gate := range m.Routing.Gates {
			fmt.Fprintf(hash, "%x", gate.Below)
			steps = append(steps, gate.Calibration...)
		}
	}
	for _, step := range steps {
		fmt.Fprintf(hash, "%x%x", step.Slope, step.Intercept)
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

func digestOf(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }
