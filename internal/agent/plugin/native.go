package plugin

import (
	"cmp"
	"context"
	"os"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
)

// native is a program that reads a request and then decisions, and writes events, all as lines of JSON.
type native struct {
	manifest agent.Manifest
	entry    string
}

func (n native) Manifest() agent.Manifest { return n.manifest }

func (n native) Probe(context.Context, agent.Config) agent.Availability {
	if info, err := os.Stat(n.entry); err != nil || info.IsDir() {
		return agent.Found(agent.NotInstalled, `The "entry" in its harness.json names no file.`)
	}
	return agent.Found(agent.Ready, "A plug-in whose program is in place.")
}

func (n native) Run(ctx context.Context, turn *agent.Turn) error {
	p, err := program.At(n.entry)
	if err != nil {
		return err
	}
	process, err := p.Start(ctx, turn, nil, nil)
	if err != nil {
		return err
	}
	request := runRequest(turn)
	if n.manifest.Capabilities.NativeMCP {
		request["mcpServers"] = program.ServerTable(turn, nil)
	}
	process.Send(request)
	r := &relay{turn: turn, reply: func(_ string, decision program.Object) { process.Send(decision) }}
	err = program.Follow(process, r.handle)
	return cmp.Or(r.failed, err)
}
