//go:build bench

package bench

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"bridge/internal/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// timed returns how long work took, in milliseconds.
func timed(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds() * 1000
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// medianOf runs measure count times.
func medianOf(count int, measure func(i int) float64) float64 {
	values := make([]float64, count)
	for i := range values {
		values[i] = measure(i)
	}
	return median(values)
}

// figure writes a number with no more digits than a noisy measurement deserves.
func figure(value float64) string {
	if math.IsInf(value, 0) {
		return "–"
	}
	if math.Abs(value) < 20 {
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.0f", value)
}

// printTable prints a Markdown table whose first row is its head.
func printTable(rows ...[]string) {
	fmt.Println()
	for i, row := range rows {
		fmt.Println("| " + strings.Join(row, " | ") + " |")
		if i == 0 {
			fmt.Println(strings.Repeat("|---", len(row)) + "|")
		}
	}
	fmt.Println()
}

var must = rig.Must
