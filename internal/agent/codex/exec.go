package codex

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
)

type execFrame struct {
	Type, Message string
	ThreadID      string `json:"thread_id"`
	Item          item
	Error         struct{ Message string }
	Usage         program.Usage
}

func runExec(ctx context.Context, p program.Program, turn *agent.Turn, profile []string) error {
	// The flag would override the profile.
	limits := profile
	if profile == nil {
		limits = []string{"--sandbox", sandbox(turn)}
	}
	settings, env := overrides(turn)
	args := slices.Concat([]string{"exec", "--json", "--color", "never", "--skip-git-repo-check", "-c", `approval_policy="never"`},
		limits, settings, program.Flag("--model", turn.Model))
	if turn.Mode != agent.Write || turn.Confined {
		args = append(args, "--ignore-rules")
	}
	if turn.Config.Bool("ignoreUserConfig") {
		args = append(args, "--ignore-user-config")
	}
	args = append(args, program.Flag("resume", turn.Resume)...)
	for _, file := range turn.Attachments {
		if file.IsImage() {
			args = append(args, "--image="+file.Path)
		}
	}
	process, err := p.Start(ctx, turn, append(args, "-"), env)
	if err != nil {
		return err
	}
	process.WriteLast(turn.Message())

	var failed error
	err = program.Follow(process, func(frame *execFrame, _ []byte) bool {
		switch frame.Type {
		case "thread.started":
			turn.SetSession(frame.ThreadID, "")
		case "item.started":
			frame.Item.started(turn)
		case "item.completed":
			frame.Item.completed(turn, false)
		case "error":
			turn.Warn(frame.Message)
		case "turn.failed":
			failed = turn.Failed(frame.Error.Message)
			return true
		case "turn.completed":
			turn.Emit(frame.Usage.Event(0))
			return true
		}
		return false
	})
	// A patch that the sandbox rejects has no event.
	for range strings.Count(process.Log(), "patch rejected: ") {
		turn.Denied("", "change a file")
	}
	return cmp.Or(failed, err)
}
