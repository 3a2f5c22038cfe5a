package inference

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
	"github.com/fraudd/fraudd/core/scoring"
)

// The outputs. Those from decision on are text.
const (
	score = iota
	probabilities
	decision
	stage
	rule
	degraded
	missing
)

var (
	outputNames = [...]string{score: "score", probabilities: "probabilities", decision: "decision", stage: "stage", rule: "rule", degraded: "degraded", missing: "missing"}
	allOutputs  = []int{score, probabilities, decision, stage, rule, degraded, missing}
)

// Answer is what a model says of a request's rows.
type Answer struct {
	// Outputs are in the order in which they were asked for.
	Outputs []Output
	// Parameters say what the columns of the probabilities are and, whichever outputs
	// were asked for, whether any row lost a scorer.
	Parameters []Parameter
}

// Parameter is a text that comes with an answer.
type Parameter struct{ Name, Value string }

// Output is a tensor of an answer. It has Numbers if it is FP32, and else Texts.
type Output struct {
	Header
	Numbers []float32
	Texts   []string
}

// PackedSize is the length of the output's binary form.
func (o *Output) PackedSize() int {
	size := o.Datatype.size() * (len(o.Numbers) + len(o.Texts))
	for _, text := range o.Texts {
		size += len(text)
	}
	return size
}

// AppendPacked appends that form, which is the one that [Packed] reads.
func (o *Output) AppendPacked(b []byte) []byte {
	b = slices.Grow(b, o.PackedSize())
	for _, x := range o.Numbers {
		b = le.AppendUint32(b, math.Float32bits(x))
	}
	for _, text := range o.Texts {
		b = append(le.AppendUint32(b, uint32(len(text))), text...)
	}
	return b
}

func choose(names []string) (wanted []int, _ error) {
	if len(names) == 0 {
		return allOutputs, nil
	}
	for _, named := range names {
		i := slices.Index(outputNames[:], named)
		if i < 0 {
			hint := cmp.Or(name.DidYouMean(named, outputNames[:]), "; the outputs are "+strings.Join(outputNames[:], ", "))
			return nil, fmt.Errorf("unknown output %.80q%s", named, hint)
		}
		if slices.Contains(wanted, i) {
			return nil, fmt.Errorf("output %q is asked for twice", named)
		}
		wanted = append(wanted, i)
	}
	return wanted, nil
}

// outputs returns them all, with no values.
func (m Model) outputs(rows int) (all [len(outputNames)]Output) {
	shape := []int64{int64(rows), int64(len(m.scorer.Classes))}
	for i, name := range outputNames {
		all[i].Header = Header{name, Bytes, shape[:1]}
	}
	all[score].Datatype, all[probabilities].Datatype, all[probabilities].Shape = FP32, FP32, shape
	return all
}

func (m Model) answer(batch *scoring.Batch, wanted []int) Answer {
	n, classes := batch.Len(), batch.Classes()
	all := m.outputs(n)
	numbers, texts := make([]float32, n*(1+len(classes))), make([]string, n*(len(all)-decision))
	all[score].Numbers, all[probabilities].Numbers = numbers[:n], numbers[n:]
	for i := range all[decision:] {
		all[decision+i].Texts = texts[i*n:][:n]
	}
	var lost []string
	for i := range n {
		r, row := batch.Result(i), all[probabilities].Numbers[i*len(classes):][:len(classes)]
		for j := copy(row, r.Probabilities); j < len(row); j++ {
			row[j] = fraud.Missing()
		}
		all[score].Numbers[i], all[decision].Texts[i], all[stage].Texts[i], all[rule].Texts[i] = r.Score, string(r.Decision), r.Stage, r.Rule
		all[degraded].Texts[i] = listed(r.Degraded)
		for _, scorer := range r.Degraded {
			if !slices.Contains(lost, scorer) {
				lost = append(lost, scorer)
			}
		}
		if slices.Contains(wanted, missing) {
			all[missing].Texts[i] = listed(batch.Missing(i))
		}
	}
	answer := Answer{make([]Output, len(wanted)), []Parameter{{"classes", listed(classes)}}}
	for i, output := range wanted {
		answer.Outputs[i] = all[output]
	}
	if lost != nil {
		answer.Parameters = append(answer.Parameters, Parameter{"degraded", listed(lost)})
	}
	return answer
}

func listed(names []string) string { return strings.Join(names, ",") }
