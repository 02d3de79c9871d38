package jobs

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"bridge/internal/agent"
	"bridge/internal/mask"
	"bridge/internal/platform"
	"bridge/internal/store"
)

// SuperviseCommand is the subcommand of "bridge job" that calls Supervise.
const SuperviseCommand = "supervise"

// maxTurns replaces the harnesses' defaults, which suit a chat. What bounds a job is its time limit.
const maxTurns = "1000"

// task reaches a supervisor once, through a pipe. It is stored nowhere, so nothing can run it again and its secrets stay off the disk.
type task struct {
	Request  agent.Request
	Timeout  time.Duration
	WantsTab bool
	// SmallForms holds the job's forms to the bounds of the HTTP API.
	SmallForms bool
}

// Start stores a job and hands it to a supervisor. exited is called when that ends, if this process still runs.
func (t Table) Start(plan *Plan, starter Starter, exited func()) (Job, error) {
	job := Job{
		ID: uuid.NewString(), State: Queued, Agent: plan.agent.ID, AgentName: plan.agent.Name, Title: agent.OneLine(mask.Text(plan.Prompt)),
		Folder: plan.Folder, Mode: plan.mode(), Interactive: plan.Interactive, Starter: starter, Created: time.Now(),
	}
	if err := t.add(job); err != nil {
		return job, err
	}
	given := task{
		Request: agent.Request{Prompt: plan.Prompt, Folder: plan.Folder, Mode: job.Mode, Config: plan.config, TrustFolder: plan.TrustFolder},
		Timeout: plan.Timeout, WantsTab: plan.WantsTab, SmallForms: starter.Door != "" && starter.Door != "mcp",
	}
	if plan.agent.Program != "" {
		plan.config["maxTurns"] = cmp.Or(plan.config.String("maxTurns"), maxTurns)
	}
	if err := t.launch(job, given, exited); err != nil {
		t.abandon(job, notStarted)
		return job, fmt.Errorf(`start the job's supervisor: %w; run "bridge doctor"`, err)
	}
	return job, nil
}

func (t Table) launch(job Job, given task, exited func()) error {
	program, err := platform.Program(platform.CommandLine)
	if err := errors.Join(err, os.MkdirAll(t.Diagnostics(job.ID), 0o700)); err != nil {
		return err
	}
	log, err := os.OpenFile(filepath.Join(t.Diagnostics(job.ID), "supervisor.log"), os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	cmd := exec.Command(program, "job", SuperviseCommand, job.ID)
	cmd.Dir, cmd.Stderr = string(t.Home), log
	cmd.Env = append(platform.ChildEnv(), store.HomeVariable+"="+string(t.Home))
	input, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := platform.StartDetached(cmd, job.ID); err != nil {
		return err
	}
	err = json.NewEncoder(input).Encode(given)
	_ = input.Close()
	go func() {
		// This changes nothing if the supervisor got as far as claiming the job.
		if cmd.Wait() != nil {
			t.abandon(job, notStarted)
		}
		exited()
	}()
	return err
}
