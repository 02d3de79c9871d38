//go:build soak

package soak

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"bridge/internal/e2e/rig"
)

const megabyte = 1e6

// gauge is a figure that is read after each round.
type gauge struct {
	name string
	// slack is the rise that still counts as flat.
	slack    float64
	read     func() float64
	readings []float64
}

func (o *office) gauges(t *testing.T) []*gauge {
	gauges := []*gauge{
		{name: "App: goroutines", slack: 3, read: func() float64 { return float64(o.owner.State(t).Runtime.Goroutines) }},
		{name: "App: live heap, MB", slack: 3, read: func() float64 { return float64(o.owner.State(t).Runtime.HeapBytes) / megabyte }},
	}
	return slices.Concat(gauges,
		processGauges(t, "App", inspect(t, o.app.Cmd.Process.Pid), 25),
		processGauges(t, "Host", findHost(inspect(t, os.Getpid())), 2),
		processGauges(t, "`bridge mcp`", inspect(t, o.keyed.Process.Cmd.Process.Pid), 3),
		[]*gauge{
			{name: "Extension's worker: heap, MB", slack: 0.5, read: func() float64 { return o.browser.WorkerHeap(t) / megabyte }},
			{name: "Page and page script: heap, MB", slack: 0.5, read: func() float64 { return o.tab.Heap(t) / megabyte }},
		})
}

func processGauges(t *testing.T, name string, program *process.Process, memorySlack float64) []*gauge {
	if program == nil {
		t.Fatalf("%s is not running", name)
	}
	return []*gauge{
		{name: name + ": resident memory, MB", slack: memorySlack, read: func() float64 {
			memory, err := program.MemoryInfo()
			must(t, err)
			return float64(memory.RSS) / megabyte
		}},
		{name: name + ": file handles", slack: 1, read: func() float64 {
			handles, err := program.NumFDs()
			must(t, err)
			return float64(handles)
		}},
	}
}

func inspect(t *testing.T, pid int) *process.Process {
	program, err := process.NewProcess(int32(pid))
	must(t, err)
	return program
}

// findHost returns the native host among a process's descendants, or nil.
func findHost(ancestor *process.Process) *process.Process {
	children, _ := ancestor.Children()
	for _, child := range children {
		if path, _ := child.Exe(); filepath.Base(path) == rig.Host {
			return child
		} else if host := findHost(child); host != nil {
			return host
		}
	}
	return nil
}

func processorShare(t *testing.T, program *rig.Process) float64 {
	share, err := inspect(t, program.Cmd.Process.Pid).CPUPercent()
	must(t, err)
	return share
}

func median(readings []float64) float64 {
	return slices.Sorted(slices.Values(readings))[len(readings)/2]
}

// fifths returns the median of each fifth of the run, which evens out work in hand and garbage.
func (g *gauge) fifths() (medians [5]float64) {
	for i := range medians {
		medians[i] = median(g.readings[i*len(g.readings)/5 : (i+1)*len(g.readings)/5])
	}
	return medians
}

func latest(gauges []*gauge) string {
	var line strings.Builder
	for _, g := range gauges {
		fmt.Fprintf(&line, " %.4g", median(g.readings[len(g.readings)-cycle:]))
	}
	return line.String()
}

// judge prints the table, and compares the last fifth with the second. In the first, caches are still filling.
func judge(t *testing.T, gauges []*gauge) {
	fmt.Print("\n| Median of the | first fifth | second | third | fourth | last | Rise allowed |\n|---|---|---|---|---|---|---|\n")
	for _, g := range gauges {
		medians := g.fifths()
		fmt.Printf("| %s | %.3g | %.3g | %.3g | %.3g | %.3g | %g |\n", g.name, medians[0], medians[1], medians[2], medians[3], medians[4], g.slack)
		if medians[4]-medians[1] > g.slack {
			defer t.Errorf("%s rose from %.4g to %.4g", g.name, medians[1], medians[4])
		}
	}
	fmt.Println()
}
