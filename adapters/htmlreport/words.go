package htmlreport

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/training"
)

func figure[F float32 | float64](x F) string { return fmt.Sprintf("%.4f", x) }

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

// roughly writes a share with about two digits, but never rounds it to none or all.
func roughly(share float64) string {
	decimals := 0
	if near := min(share, 1-share); near > 1e-9 {
		decimals = max(int(-math.Floor(math.Log10(near)+slack))-1, 0)
	}
	if share > 0.5 {
		decimals = max(decimals-1, 0)
	}
	text := strconv.FormatFloat(100*share, 'f', decimals, 64)
	if decimals > 0 {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text + "%"
}

func between(i metric.Interval) string { return roughly(i.Low) + " to " + roughly(i.High) }

// number groups the digits of x in threes.
func number(x float64, decimals int) string {
	if math.Abs(x) >= 1e15 {
		return strconv.FormatFloat(x, 'g', 3, 64)
	}
	text := strconv.FormatFloat(x, 'f', decimals, 64)
	first, whole := strings.LastIndexByte(text, '-')+1, strings.IndexByte(text+".", '.')
	for at := whole - 3; at > first; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

func signed(x float64, decimals int) string {
	switch size := number(math.Abs(x), decimals); {
	case size == number(0, decimals):
		return "0"
	case x < 0:
		return "−" + size
	default:
		return "+" + size
	}
}

func count(n int) string { return number(float64(n), 0) }

// rate writes a count that need not be whole, such as one for each day.
func rate(x float64) string {
	switch {
	case x == math.Round(x) || x >= 100:
		return number(x, 0)
	case x < 0.1:
		return strconv.FormatFloat(x, 'g', 1, 64)
	}
	return number(x, 1)
}

// several counts things whose plural ends in s. A weighted count is rounded.
func several[N int | float64](n N, noun string) string {
	text := number(float64(n), 0)
	if text != "1" {
		noun += "s"
	}
	return text + " " + noun
}

func some(n int) string {
	if n == 0 {
		return "none"
	}
	return count(n)
}

// money lists the sums of some currencies, but for those that round to nothing.
func money(sums map[string]float64, write func(x float64, decimals int) string) string {
	var items []string
	for _, currency := range slices.Sorted(maps.Keys(sums)) {
		if math.Abs(sums[currency]) >= 0.005 {
			items = append(items, strings.TrimSpace(write(sums[currency], 2)+" "+currency))
		}
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

func dates(p scoring.Period) string {
	const unbroken = "2\u00a0Jan\u00a02006"
	return p.From.Format(unbroken) + " to " + p.Until.Add(-time.Second).Format(unbroken)
}

func extent(e training.Extent) string {
	text := several(e.Rows, "row")
	if e.Frauds > 0 {
		text += " with " + several(e.Frauds, "fraud")
	}
	if e.Days > 0 {
		text += ", from " + dates(e.Period)
	}
	return text
}
