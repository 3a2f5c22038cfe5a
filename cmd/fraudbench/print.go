package main

import "fmt"

const figureHeader = "| Work | Figure |\n|---|---|"

const speedHeader = "| Work | fraudd | Peer | Peer's figure | fraudd is faster by |\n|---|---|---|---|---|"

// printTimes prints a row of the table for two times, in seconds.
func printTimes(work string, ours float64, peer string, theirs float64) {
	printRow(work, seconds(ours), peer, seconds(theirs), theirs/ours)
}

func printRow(work, ours, peer, theirs string, ratio float64) {
	fmt.Printf("| %s | %s | %s | %s | %.2fx |\n", work, ours, peer, theirs, ratio)
}

func seconds(s float64) string {
	for _, unit := range []string{"s", "ms", "µs"} {
		if s >= 0.9995 {
			return fmt.Sprintf("%.3g %s", s, unit)
		}
		s *= 1000
	}
	return fmt.Sprintf("%.3g ns", s)
}
