package service

import (
	"runtime/metrics"

	"bridge/internal/owner"
)

func measureRuntime() owner.Runtime {
	samples := []metrics.Sample{{Name: "/sched/goroutines:goroutines"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	return owner.Runtime{Goroutines: samples[0].Value.Uint64(), HeapBytes: samples[1].Value.Uint64()}
}
