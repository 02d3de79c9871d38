package machine

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"runtime"
	"strings"

	"github.com/shirou/gopsutil/v4/disk"
	"github.com/shirou/gopsutil/v4/host"
	"github.com/shirou/gopsutil/v4/mem"

	"bridge/internal/gate"
)

// sysinfoReply spells systems and processors as Node.js does, which is what the API's clients expect.
type sysinfoReply struct {
	OS       string     `json:"os"`
	Platform string     `json:"platform"`
	Arch     string     `json:"arch"`
	Node     string     `json:"node"`
	CPUCount int        `json:"cpu_count"`
	MemGB    float64    `json:"mem_gb"`
	Home     string     `json:"home"`
	Cwd      string     `json:"cwd"`
	DiskGB   *diskSpace `json:"disk_gb"`
}

type diskSpace struct {
	Total float64 `json:"total"`
	Free  float64 `json:"free"`
}

func (p *Power) planSysinfo(context.Context, *gate.Caller, struct{}) (*gate.Request, error) {
	return &gate.Request{Summary: "Describe this computer", Run: func(ctx context.Context, _ gate.Consent) (gate.Result, error) {
		reply := p.sysinfo(ctx)
		text, err := json.Marshal(reply)
		return gate.Result{Text: string(text), Data: reply}, err
	}}, nil
}

func (p *Power) sysinfo(ctx context.Context) sysinfoReply {
	release, _ := host.KernelVersionWithContext(ctx)
	release, _, _ = strings.Cut(release, " ")
	reply := sysinfoReply{
		OS:       map[string]string{"linux": "Linux", "darwin": "Darwin", "windows": "Windows_NT"}[runtime.GOOS] + " " + release,
		Platform: strings.Replace(runtime.GOOS, "windows", "win32", 1),
		Arch:     cmp.Or(map[string]string{"amd64": "x64", "386": "ia32"}[runtime.GOARCH], runtime.GOARCH),
		Node:     runtime.Version(), CPUCount: runtime.NumCPU(), Home: p.user, Cwd: p.user,
	}
	if memory, err := mem.VirtualMemoryWithContext(ctx); err == nil {
		reply.MemGB = gigabytes(memory.Total)
	}
	if usage, err := disk.UsageWithContext(ctx, p.user); err == nil {
		reply.DiskGB = &diskSpace{gigabytes(usage.Total), gigabytes(usage.Free)}
	}
	return reply
}

func gigabytes(bytes uint64) float64 { return math.Round(float64(bytes)/1e8) / 10 }
