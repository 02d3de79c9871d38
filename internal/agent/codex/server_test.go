package codex

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
)

// mute is a Codex that never answers its first call.
type mute struct{ program.Harness }

func (mute) Run(ctx context.Context, turn *agent.Turn) error {
	defer awaitReply(turn, "initialize").Stop()
	<-ctx.Done()
	return nil
}

func TestACallThatGetsNoReplyEndsTheRun(t *testing.T) {
	request := agent.Request{Prompt: "hello", Folder: t.TempDir(), TrustFolder: true}
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		done := agent.Run(t.Context(), mute{Harness()}, request, func(agent.Event) {})
		if waited := time.Since(began); waited != 30*time.Second || !strings.Contains(done.Message, "did not answer initialize") {
			t.Errorf("after %v, the run ended with %+v", waited, done)
		}
	})
}
