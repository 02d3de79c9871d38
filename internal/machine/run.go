package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"
	"unicode/utf8"

	"bridge/internal/fsguard"
	"bridge/internal/gate"
	"bridge/internal/platform"
	"bridge/internal/timing"
)

const (
	longestCommand                 = 100_000
	defaultTimeout, longestTimeout = 60, 600
)

type runInput struct {
	Cmd     string  `json:"cmd" jsonschema:"for /bin/sh, or cmd.exe on Windows"`
	Cwd     string  `json:"cwd,omitempty" jsonschema:"default: the home folder"`
	Timeout float64 `json:"timeout,omitempty" jsonschema:"seconds, up to 600; default 60"`
}

type runReply struct {
	ExitCode int    `json:"exit_code"`
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
	// Truncated says that the start of either stream was left out.
	Truncated bool `json:"truncated,omitempty"`
}

// command is a frozen call of machine_run.
type command struct {
	line    string
	cwd     fsguard.Path
	seconds float64
}

func (p *Power) planRun(_ context.Context, caller *gate.Caller, in runInput) (*gate.Request, error) {
	at, err := fsguard.Find(in.Cwd)
	if err := cmp.Or(checkCommand(in.Cmd), err); err != nil {
		return nil, err
	}
	cwd := at.Named
	c := command{line: in.Cmd, cwd: at, seconds: min(max(cmp.Or(in.Timeout, defaultTimeout), 1), longestTimeout)}
	whole, short := forRecord(c.line)
	summary := fmt.Sprintf("Run “%s” in %s", short, cwd)
	question := commandQuestion(caller, summary, []gate.Detail{
		{Label: "Command", Value: c.line, Block: true},
		{Label: "Folder", Value: c.cwd.Real},
		{Label: "Time limit", Value: fmt.Sprintf("%g s", c.seconds)},
	}, func() string {
		return digest("run", c.line, c.cwd.Real, fsguard.Resolve(cwd), p.scriptsOf(c.line, c.cwd.Real))
	})
	voidIfReplaced(question, c.cwd.Real)
	return &gate.Request{Summary: summary, Target: whole, Ask: question, OutlastsPause: true, Run: func(ctx context.Context, consent gate.Consent) (gate.Result, error) {
		reply, err := c.run(ctx, consent.Work, p.processes)
		if ctx.Err() != nil && err != nil {
			return gate.Result{}, fmt.Errorf("the command was ended part-way: %w", context.Cause(ctx))
		}
		return reply.result(err)
	}}, nil
}

func checkCommand(line string) error {
	switch {
	case strings.TrimSpace(line) == "":
		return gate.BadInput("'cmd' is required")
	case len(line) > longestCommand || strings.ContainsRune(line, 0):
		return gate.BadInput("a command has at most 100,000 bytes, and no NUL character; write a script and run that")
	case runtime.GOOS == "windows" && strings.Contains(strings.TrimSpace(line), "\n"):
		return gate.BadInput("cmd.exe would run only the first line; join the lines with &&, or write a script and run that")
	}
	return nil
}

// voidIfReplaced makes an approval depend on which folder is at a path.
func voidIfReplaced(question *gate.Question, folder string) {
	before, _ := os.Stat(folder)
	recheck := question.Recheck
	question.Recheck = func(ctx context.Context) error {
		if now, _ := os.Stat(folder); (before != nil || now != nil) && !os.SameFile(before, now) {
			return errors.New("its folder was replaced while the request waited; call again")
		}
		return recheck(ctx)
	}
}

// run returns an error, with an exit code of -1, if the command did not exit by itself.
func (c command) run(ctx, work context.Context, all *processes) (runReply, error) {
	if info, err := os.Stat(c.cwd.Real); err != nil || !info.IsDir() {
		return runReply{ExitCode: -1}, errors.New("cwd does not exist or is not a directory: " + c.cwd.Named)
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	cmd := platform.ShellCommand(c.line)
	cmd.Dir = c.cwd.Real
	limit := timing.NewCountdown(time.Duration(c.seconds*float64(time.Second)), func() { end(fmt.Errorf("timed out after %gs", c.seconds)) })
	defer all.forget(limit)
	return capture(ctx, end, cmd, func() (*platform.Tree, error) { return all.start(work, cmd, limit) })
}

// result reports a failing command as a failure, which the record keeps, with its output for the caller alone.
func (r runReply) result(err error) (gate.Result, error) {
	output := r.Stdout
	if r.Stderr != "" {
		output = withLine(output, "[stderr]\n"+r.Stderr)
	}
	if r.Truncated {
		output = withLine(output, "[The start of the output was cut; these are the last 20,000 characters of each stream. To see it all, send it to a file.]")
	}
	if !utf8.ValidString(output) {
		output = withLine(output, "[Some of the output is not UTF-8, and shows as \ufffd.]")
	}
	if err != nil {
		r.Stderr = withLine(r.Stderr, err.Error())
	} else if r.ExitCode != 0 {
		err = fmt.Errorf("the command exited with code %d", r.ExitCode)
	}
	if err != nil {
		return gate.Result{Data: r}, gate.WithDetail(err, output)
	}
	return gate.Result{Text: withLine(output, "[exit code 0]"), Data: r}, nil
}

func withLine(text, line string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text + line
	}
	return text + "\n" + line
}
