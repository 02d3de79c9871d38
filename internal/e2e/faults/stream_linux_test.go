package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"bridge/internal/agent"
	"bridge/internal/agent/jobs"
	"bridge/internal/e2e/rig"
	"bridge/internal/gate"
	"bridge/internal/owner"
)

// askingAgent leaves a daemon for Bridge to end, asks for its step, and takes it only if it is allowed to.
const askingAgent = `read -r job step seconds < orders
echo $PPID > ../$step.supervisor
(setsid sleep 3600 >/dev/null 2>&1 &)
echo ran >> ../../effects/$job
echo '{"type":"approval_request","id":"a","prompt":"Take step '$step'"}'
read -r answer
case "$answer" in *'"approve"'*)
	echo ran >> ../../effects/$step
	sleep $seconds
	echo yes > ../../effects/$step.ending
esac
echo '{"type":"done","exitCode":0,"text":"Finished."}'
`

const breather = 40 * time.Millisecond

// stream is three agents that never stop asking, each through a "bridge mcp" that is never restarted, and a person who answers.
type stream struct {
	*rig.Sandbox
	*ledger
	t      *testing.T
	site   *rig.Site
	agents []*rig.Agent
	// lease names the latest lease under which the form was read.
	lease atomic.Value
}

func (s *stream) effect(mark string) string    { return filepath.Join(s.Dir, "effects", mark) }
func (s *stream) jobFolder(mark string) string { return filepath.Join(s.Dir, "jobs", mark) }

// start returns a function that lets the requests under way finish, and begins no more.
func (s *stream) start(seed uint64) (stop func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	var person, lanes sync.WaitGroup
	person.Go(s.answerPrompts)
	for i, request := range []func(*rig.Agent, *rand.Rand){s.submitForm, s.writeFile, s.runJob} {
		caller, random := s.StartAgent(s.t), rand.New(rand.NewPCG(seed, uint64(i+1)))
		s.agents = append(s.agents, caller)
		lanes.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(breather) {
				request(caller, random)
			}
		})
	}
	s.t.Cleanup(func() { lanes.Wait(); person.Wait() })
	return func() { cancel(); lanes.Wait() }
}

func (s *stream) call(caller *rig.Agent, tool string, args rig.Args) rig.Reply {
	reply, err := caller.Go(s.t, tool, args).Result()
	if err != nil && s.t.Context().Err() == nil {
		s.t.Errorf("%s got no result: %v", tool, err)
	}
	return reply
}

func (s *stream) send(caller *rig.Agent, r *request, args rig.Args) rig.Reply {
	reply, result := s.call(caller, string(r.kind), args), done
	if reply.IsError {
		if result = notDone; strings.Contains(reply.Text, gate.ErrUnknown.Error()) {
			result = unknown
		}
	}
	s.close(r, result, reply.Text)
	return reply
}

func (s *stream) submitForm(caller *rig.Agent, random *rand.Rand) {
	find := func(control string) string {
		page := s.call(caller, "browser_snapshot", rig.Args{"full": true})
		if match := regexp.MustCompile(control + ` \[(\w+)\]`).FindStringSubmatch(page.Text); match != nil {
			return match[1]
		}
		return ""
	}
	// This asks the person only if the lease has ended.
	opened := s.call(caller, "browser_open", rig.Args{"url": s.site.URL("shop.test", "/"), "route": "attached", "needs": []string{"interact"}})
	if opened.IsError {
		return
	}
	field := find(`textbox "Reference"`)
	if field == "" {
		return
	}
	token, _, _ := strings.Cut(opened.Text, "\n")
	s.lease.Store(token)
	r := s.open(submit, random)
	s.call(caller, "browser_type", rig.Args{"ref": field, "text": r.mark})
	if button := find(`button "Send ` + r.mark + `"`); button != "" {
		s.send(caller, r, rig.Args{"ref": button})
	}
}

// contentOf is long, so that a write takes long enough to be cut short.
func contentOf(r *request) string { return strings.Repeat(r.mark, 4<<10) + "\n" }

func (s *stream) writeFile(caller *rig.Agent, random *rand.Rand) {
	r := s.open(write, random)
	if random.IntN(2) == 0 {
		// A link puts the old file in place unseen by the witness.
		old := filepath.Join(s.Dir, "old")
		s.locked(func() { r.before = "what was there\n" })
		rig.WriteFile(s.t, old, r.before)
		must(s.t, os.Link(old, s.effect(r.mark)))
		must(s.t, os.Remove(old))
	}
	s.send(caller, r, rig.Args{"path": s.effect(r.mark), "content": contentOf(r)})
}

func (s *stream) runJob(caller *rig.Agent, random *rand.Rand) {
	start, asked := s.open(job, random), s.open(step, random)
	rig.WriteFile(s.t, filepath.Join(s.jobFolder(start.mark), "orders"), fmt.Sprintf("%s %s %.2f\n", start.mark, asked.mark, 0.05+0.4*random.Float64()))
	reply := s.send(caller, start, rig.Args{"agent": "script", "cwd": s.jobFolder(start.mark), "prompt": "Go on.", "interactive": true})
	var status jobs.Status
	if reply.IsError || json.Unmarshal([]byte(reply.Text), &status) != nil {
		return
	}
	for ; !status.State.Ended() && s.t.Context().Err() == nil; time.Sleep(breather) {
		if reply = s.call(caller, "agent_status", rig.Args{"job_id": status.ID}); !reply.IsError {
			must(s.t, json.Unmarshal([]byte(reply.Text), &status))
		}
	}
	switch {
	case status.State == jobs.Completed:
		s.close(asked, done, reply.Text)
	case status.ErrorType == agent.PermissionDenied:
		s.close(asked, notDone, reply.Text)
	case strings.Contains(reply.Text, "nothing was run"):
		s.close(start, notDone, reply.Text)
		s.locked(func() { start.orphaned = status.ID })
	case strings.Contains(reply.Text, "check what it did"):
		s.close(start, unknown, reply.Text)
		s.close(asked, unknown, reply.Text)
		s.locked(func() { start.orphaned = status.ID })
	case s.t.Context().Err() == nil:
		s.t.Errorf("a job ended in a way that no kill explains: %s", reply.Text)
	}
}

// answerPrompts follows each service in turn. It also allows, too late, what it left unanswered under the one before.
func (s *stream) answerPrompts() {
	ctx := s.t.Context()
	var answering sync.WaitGroup
	defer answering.Wait()
	var stale sync.Map
	for ; ctx.Err() == nil; time.Sleep(breather / 2) {
		conn, err := owner.Dial(ctx, s.Home, s.OwnerKey)
		if err != nil {
			continue
		}
		client := rig.Calls{API: conn}
		stale.Range(func(id, _ any) bool {
			if stale.Delete(id); client.Approve(ctx, id.(string), "") == nil {
				s.t.Errorf("request %s was approved after its service had died", id)
			}
			return true
		})
		var seen sync.Map
		_ = client.Watch(ctx, func(state owner.State) {
			for _, prompt := range state.Approvals {
				if _, old := seen.LoadOrStore(prompt.ID, true); !old {
					answering.Go(func() {
						if !s.answer(ctx, client, prompt) {
							stale.Store(prompt.ID, true)
						}
					})
				}
			}
		})
		answering.Wait()
		conn.Close()
	}
}

// answer reports whether the service took an answer.
func (s *stream) answer(ctx context.Context, person rig.Calls, prompt gate.Prompt) bool {
	if prompt.Action == "browser_open" {
		return person.Approve(ctx, prompt.ID, "") == nil
	}
	r := s.find(fmt.Sprint(prompt.Summary, prompt.Details))
	if r == nil || string(r.kind) != prompt.Action {
		s.t.Errorf("nobody made this request: %+v", prompt)
		return false
	}
	s.enter(r, waiting)
	switch r.fate {
	case ignore:
		return false
	case deny:
		return person.Deny(ctx, prompt.ID) == nil
	}
	s.locked(func() { r.allowed = true })
	if person.Approve(ctx, prompt.ID, "") != nil {
		return false
	}
	s.enter(r, approved)
	return true
}
