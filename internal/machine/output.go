package machine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"time"
	"unicode/utf8"

	"bridge/internal/clip"
	"bridge/internal/platform"
)

const (
	mostOutput     = 4 << 20
	keptCharacters = 20_000
	keptBytes      = keptCharacters * utf8.UTFMax
	// A process that Bridge may not signal, such as one under sudo, can hold the pipes open after a kill.
	pipeGrace = time.Second
)

var errTooMuchOutput = errors.New("ended after more than 4 MiB of output; send the output to a file")

// capture runs a command until it has exited and its output has closed, or until ctx ends, which kills its tree.
// The shell is reaped only after that, so that its id still proves which processes are its own.
func capture(ctx context.Context, end context.CancelCauseFunc, cmd *exec.Cmd, start func() (*platform.Tree, error)) (runReply, error) {
	failed := runReply{ExitCode: -1}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return failed, err
	}
	stderr, err := cmd.StderrPipe()
	if err != nil {
		_ = stdout.Close()
		return failed, err
	}
	tree, err := start()
	if err != nil {
		return failed, err
	}
	killed := make(chan struct{})
	spare := context.AfterFunc(ctx, func() {
		tree.Kill()
		close(killed)
		time.AfterFunc(pipeGrace, func() { _, _ = stdout.Close(), stderr.Close() })
	})
	var reply runReply
	var stderrCut bool
	var reading sync.WaitGroup
	reading.Go(func() { reply.Stderr, stderrCut = tail(stderr, end) })
	reply.Stdout, reply.Truncated = tail(stdout, end)
	reading.Wait()
	reply.Truncated = reply.Truncated || stderrCut
	err = tree.Wait()
	if reply.ExitCode = cmd.ProcessState.ExitCode(); !spare() {
		<-killed
		reply.ExitCode = -1
		return reply, context.Cause(ctx)
	}
	if reply.ExitCode == -1 {
		return reply, fmt.Errorf("the command was ended (%w)", err)
	}
	return reply, nil
}

// tail reads a stream to its end, keeps only its last characters, and reports whether there were more.
func tail(stream io.Reader, end context.CancelCauseFunc) (last string, cut bool) {
	kept := &clip.Tail{Max: keptBytes}
	total, err := io.CopyN(kept, stream, mostOutput+1)
	if err == nil {
		end(errTooMuchOutput)
	}
	last = clip.Last(kept.String(), keptCharacters)
	return last, len(last) < int(total)
}
