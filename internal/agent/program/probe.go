package program

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"

	"bridge/internal/agent"
	"bridge/internal/clip"
	"bridge/internal/platform"
)

// Output is what a probe printed.
type Output struct {
	Stdout, Stderr string
	// Code is negative if the program hung, was killed or did not start.
	Code int
}

// Outputs runs short commands all at once, in the home folder, so that no project's settings load.
func (p Program) Outputs(ctx context.Context, commands ...[]string) []Output {
	outputs := make([]Output, len(commands))
	var running sync.WaitGroup
	for i, args := range commands {
		running.Go(func() { outputs[i] = p.Output(ctx, args...) })
	}
	running.Wait()
	return outputs
}

// Output runs one short command, as Outputs does.
func (p Program) Output(ctx context.Context, args ...string) Output {
	stdout, stderr := clip.Tail{Max: maxTail}, clip.Tail{Max: maxTail}
	code := p.probe(ctx, args, func(cmd *exec.Cmd, _ context.CancelFunc) { cmd.Stdout, cmd.Stderr = &stdout, &stderr })
	return Output{Stdout: agent.Plain(stdout.String()), Stderr: agent.Plain(stderr.String()), Code: code}
}

// Exchange is a probe of a server: it sends lines of JSON, and reads lines until one is enough.
func (p Program) Exchange(ctx context.Context, args []string, requests []any, enough func(line []byte) bool) {
	replies, output := io.Pipe()
	var reading sync.WaitGroup
	defer reading.Wait()
	defer output.Close()
	p.probe(ctx, args, func(cmd *exec.Cmd, stop context.CancelFunc) {
		cmd.Stdout = output
		// The input stays open, since a server quits at its end.
		if input, err := cmd.StdinPipe(); err == nil {
			for _, request := range requests {
				_ = json.NewEncoder(input).Encode(request)
			}
		}
		reading.Go(func() {
			defer replies.Close()
			defer stop()
			lines := scanLines(replies)
			for lines.Scan() {
				if enough(lines.Bytes()) {
					return
				}
			}
		})
	})
}

func (p Program) probe(ctx context.Context, args []string, connect func(*exec.Cmd, context.CancelFunc)) (code int) {
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	home, _ := os.UserHomeDir()
	cmd := p.command(home, args)
	connect(cmd, cancel)
	tree, err := platform.StartTree(cmd)
	if err != nil {
		return -1
	}
	defer tree.Kill()
	defer context.AfterFunc(ctx, tree.Kill)()
	if _ = tree.Wait(); ctx.Err() != nil {
		return -1
	}
	return cmd.ProcessState.ExitCode()
}

// BareVersion matches a line that is only a version number.
const BareVersion = `(?m)^v?(\d+\.\d+\.\d+)\S*$`

// Supported judges the output of --version, whose pattern has the number as its group, and that of --help,
// which must list the flags. Its status is Ready if both pass.
func Supported(version Output, pattern string, help Output, flags ...string) (agent.Status, string) {
	match := regexp.MustCompile(pattern).FindStringSubmatch(version.Stdout + version.Stderr)
	switch {
	case version.Code != 0 || help.Code < 0:
		return agent.CheckFailed, ""
	case match == nil:
		return agent.Unsupported, ""
	case slices.ContainsFunc(flags, func(flag string) bool { return !strings.Contains(help.Stdout+help.Stderr, flag) }):
		return agent.Unsupported, match[1]
	}
	return agent.Ready, match[1]
}

// AtLeast is Supported by the version alone, for a program that is slow to start.
func AtLeast(version Output, pattern, oldest string) (agent.Status, string) {
	status, number := Supported(version, pattern, Output{})
	if status == agent.Ready && CompareVersions(number, oldest) < 0 {
		status = agent.Unsupported
	}
	return status, number
}

// SignedIn judges a check that exits with 0 or 1 and prints a JSON object, given the member that says yes.
func SignedIn(check Output, member string) agent.Status {
	var report map[string]any
	Decode([]byte(check.Stdout), &report)
	switch signedIn, said := report[member].(bool); {
	case !said || check.Code != 0 && check.Code != 1:
		return agent.CheckFailed
	case signedIn && check.Code == 0:
		return agent.Ready
	}
	return agent.AuthRequired
}

// maxTail is how much is kept of the end of what a program prints.
const maxTail = 64 << 10

// lastLines is where a program that fails usually says why.
func lastLines(log string) string {
	lines := strings.FieldsFunc(log, func(r rune) bool { return r == '\n' })
	return strings.TrimSpace(strings.Join(lines[max(len(lines)-5, 0):], "\n"))
}
