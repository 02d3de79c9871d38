package program

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"bridge/internal/agent"
	"bridge/internal/clip"
	"bridge/internal/platform"
)

const (
	// exitGrace lets a program that has finished save its session.
	exitGrace = 5 * time.Second
	killGrace = 1500 * time.Millisecond
	// drainGrace is how long output is awaited from a program that has exited.
	drainGrace = time.Second
)

// Process is a running agent. Follow must be called on it.
type Process struct {
	turn    *agent.Turn
	cmd     *exec.Cmd
	tree    *platform.Tree
	input   io.WriteCloser
	output  *os.File
	errors  clip.Tail
	exited  chan struct{}
	release func() bool

	mu      sync.Mutex
	written chan struct{}
}

// Start runs the program in the turn's folder, with env laid over the turn's. Ending ctx ends its whole tree.
func (p Program) Start(ctx context.Context, turn *agent.Turn, args []string, env map[string]string) (*Process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	run := &Process{turn: turn, cmd: p.command(turn.Folder, args, turn.Env, env), exited: make(chan struct{}), written: make(chan struct{})}
	run.errors.Max = maxTail
	close(run.written)
	if err := run.start(); err != nil {
		return nil, agent.Fail(agent.ProcessError, "%s did not start: %v", turn.Name, err)
	}
	go func() {
		_ = run.tree.Wait()
		run.tree.Kill()
		_ = run.output.SetReadDeadline(time.Now().Add(drainGrace))
		close(run.exited)
	}()
	run.release = context.AfterFunc(ctx, run.end)
	if turn.Started != nil {
		turn.Started(run.cmd.Process.Pid)
	}
	return run, nil
}

func (p *Process) start() error {
	output, theirs, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirs.Close()
	p.output, p.cmd.Stdout, p.cmd.Stderr = output, theirs, &p.errors
	if p.input, err = p.cmd.StdinPipe(); err == nil {
		p.tree, err = platform.StartTree(p.cmd)
	}
	if err != nil {
		_ = output.Close()
	}
	return err
}

// inOrder never blocks, so that a program that writes before it reads cannot deadlock with Bridge.
func (p *Process) inOrder(step func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	before, after := p.written, make(chan struct{})
	p.written = after
	go func() {
		<-before
		step()
		close(after)
	}()
}

// Write queues input. If the program does not take it, Follow says why.
func (p *Process) Write(data []byte) (int, error) {
	kept := string(data)
	p.inOrder(func() { _, _ = io.WriteString(p.input, kept) })
	return len(data), nil
}

// Send queues a line of JSON.
func (p *Process) Send(message any) { _ = json.NewEncoder(p).Encode(message) }

// WriteLast queues text as the last of the input.
func (p *Process) WriteLast(text string) {
	_, _ = io.WriteString(p, text)
	p.inOrder(func() { _ = p.input.Close() })
}

// Read gives the program's output. It ends with the program, even if something else holds the pipe.
func (p *Process) Read(into []byte) (int, error) {
	select {
	case <-p.exited:
		_ = p.output.SetReadDeadline(time.Now().Add(drainGrace))
	default:
	}
	return p.output.Read(into)
}

func (p *Process) exitsWithin(timeout time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(timeout):
		return false
	}
}

// Shutdown ends the input, and then the tree if the program does not leave.
func (p *Process) Shutdown() {
	p.WriteLast("")
	if !p.exitsWithin(exitGrace) {
		p.end()
	}
}

// Log is the end of the program's standard error. It may be read once Follow has returned.
func (p *Process) Log() string { return agent.Plain(p.errors.String()) }

// Kill ends the tree at once.
func (p *Process) Kill() { p.tree.Kill() }

func (p *Process) end() {
	p.tree.Terminate()
	if !p.exitsWithin(killGrace) {
		p.tree.Kill()
	}
	<-p.exited
}

// Follow is ReadFrames on a process, and returns once its tree is gone.
// It returns nil only if handle saw the end of the turn and the program did not then fail.
func Follow[Frame any](p *Process, handle func(frame *Frame, line []byte) (over bool)) error {
	defer p.output.Close()
	defer p.release()
	over, err := ReadFrames(p.turn, p, handle)
	p.WriteLast("")
	go func() { _, _ = io.Copy(io.Discard, p) }()
	code := 0
	if err == nil && p.exitsWithin(exitGrace) {
		code = p.cmd.ProcessState.ExitCode()
		p.turn.Exited(code)
	} else {
		p.end()
	}
	said := lastLines(p.Log())
	if said != "" {
		said = "; it said: " + said
	}
	switch {
	case err != nil:
		return err
	case code != 0:
		failure := agent.Fail(agent.ProcessError, "%s ended with %v%s", p.turn.Name, p.cmd.ProcessState, said)
		failure.ExitCode = code
		return failure
	case !over:
		return agent.Fail(agent.MissingCompletion, "%s stopped before it finished the turn%s", p.turn.Name, said)
	}
	return nil
}
