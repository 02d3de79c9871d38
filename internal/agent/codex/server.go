package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
)

// replyTimeout bounds each call. Codex answers one at once, and reports the work that it starts by notifications.
const replyTimeout = 30 * time.Second

// message is JSON-RPC to Codex. Each call's id is its method, since only one is open at a time.
type message struct {
	ID     any    `json:"id,omitempty"`
	Method string `json:"method,omitempty"`
	Params any    `json:"params,omitempty"`
	Result any    `json:"result,omitempty"`
	Error  any    `json:"error,omitempty"`
}

type serverFrame struct {
	ID     json.RawMessage
	Method string
	Error  *struct{ Message string }
	Result struct {
		Thread                                   struct{ ID string }
		Model, ApprovalPolicy, ApprovalsReviewer string
	}
	Params struct {
		ThreadID, ItemID, Delta string
		RequestID               json.RawMessage
		Item                    item
		Error                   struct{ Message string }
		TokenUsage              struct{ Last program.Usage }
		Turn                    struct {
			Status string
			Error  struct{ Message string }
		}
	}
}

// session is one run on the app-server. Only the goroutine that reads its stream changes it.
type session struct {
	turn       *agent.Turn
	process    *program.Process
	hasProfile bool

	// unanswered ends the run unless the open call gets its reply.
	unanswered *time.Timer

	thread    string
	streaming string
	// edits holds the file changes under way, since a request to approve one carries no diff.
	edits map[string][]change
	// answers will each hold the reply to an asynchronous question, or "".
	answers []chan string
	usage   program.Usage
	failed  error
}

func introduction() program.Object {
	return program.Object{
		"clientInfo":   program.Object{"name": "bridge", "title": "Bridge", "version": "1"},
		"capabilities": program.Object{"experimentalApi": true, "extensions": program.Object{"openai/form": program.Object{}}},
	}
}

func runServer(ctx context.Context, p program.Program, turn *agent.Turn, profile []string) error {
	settings, env := overrides(turn)
	process, err := p.Start(ctx, turn, slices.Concat([]string{"app-server", "--listen", "stdio://"}, profile, settings), env)
	if err != nil {
		return err
	}
	s := &session{turn: turn, process: process, hasProfile: profile != nil, edits: map[string][]change{}}
	s.call("initialize", introduction())
	defer func() { s.unanswered.Stop() }()
	err = program.Follow(process, func(frame *serverFrame, line []byte) bool {
		switch {
		case frame.Method == "":
			s.replied(frame)
		case frame.ID != nil:
			s.requested(frame, line)
		case frame.Params.ThreadID == s.thread && s.thread != "":
			return s.notified(frame)
		}
		return s.failed != nil
	})
	turn.Emit(s.usage.Event(0))
	return cmp.Or(s.failed, err)
}

func (s *session) call(method string, params program.Object) {
	s.unanswered = awaitReply(s.turn, method)
	s.process.Send(message{ID: method, Method: method, Params: params})
}

func awaitReply(turn *agent.Turn, method string) *time.Timer {
	return time.AfterFunc(replyTimeout, func() {
		turn.Stop(agent.Fail(agent.ProcessError, `Codex did not answer %s within %v, so it was stopped; see whether "codex" starts`, method, replyTimeout))
	})
}

func (s *session) replied(frame *serverFrame) {
	s.unanswered.Stop()
	switch method := strings.Trim(string(frame.ID), `"`); {
	case frame.Error != nil:
		s.failed = s.turn.Failed(frame.Error.Message)
	case method == "initialize":
		s.process.Send(message{Method: "initialized"})
		s.openThread()
	case !strings.HasPrefix(method, "thread/"):
	case frame.Result.ApprovalPolicy != "on-request" || frame.Result.ApprovalsReviewer != "user":
		s.failed = agent.Fail(agent.Unavailable, "Codex would not leave approvals to you; update it to %s or later, and check its managed settings", OldestInteractive)
	default:
		s.thread = frame.Result.Thread.ID
		s.turn.SetSession(s.thread, frame.Result.Model)
		s.startTurn(s.turn.Message(), s.turn.Attachments)
	}
}

// openThread gives no cwd, which would make Codex save the folder as trusted. The process is in it already.
func (s *session) openThread() {
	method, params := "thread/start", program.Object{"approvalPolicy": "on-request", "approvalsReviewer": "user"}
	if s.hasProfile {
		params["permissions"] = profileName
	} else {
		params["sandbox"] = sandbox(s.turn)
	}
	if s.turn.Model != "" {
		params["model"] = s.turn.Model
	}
	if s.turn.Resume != "" {
		method, params["threadId"], params["excludeTurns"], params["cwd"] = "thread/resume", s.turn.Resume, true, s.turn.Folder
	}
	s.call(method, params)
}

func (s *session) startTurn(text string, attachments []agent.Attachment) {
	input := []program.Object{{"type": "text", "text": text}}
	for _, file := range attachments {
		if file.IsImage() {
			input = append(input, program.Object{"type": "localImage", "path": file.Path})
		}
	}
	s.call("turn/start", program.Object{"threadId": s.thread, "input": input})
}

func (s *session) notified(frame *serverFrame) (over bool) {
	params := &frame.Params
	switch item := &params.Item; frame.Method {
	case "item/agentMessage/delta":
		s.streaming = params.ItemID
		s.turn.Say(params.Delta)
	case "item/started":
		if item.Changes != nil {
			s.edits[item.ID] = item.changes()
		}
		item.started(s.turn)
	case "item/completed":
		delete(s.edits, item.ID)
		item.completed(s.turn, s.streaming != "" && item.ID == s.streaming)
		if item.Delivery == "async" && len(item.Questions) > 0 {
			s.askAsync(item)
		}
	case "serverRequest/resolved":
		s.turn.Withdraw(string(params.RequestID))
	case "thread/tokenUsage/updated":
		s.usage.Add(params.TokenUsage.Last)
	case "error":
		s.turn.Warn(params.Error.Message)
	case "turn/completed":
		if params.Turn.Status != "completed" {
			s.failed = s.turn.Failed(cmp.Or(params.Turn.Error.Message, "the turn was "+params.Turn.Status))
			return true
		}
		return !s.passOnAnswers()
	}
	return false
}

// passOnAnswers waits for the open questions, and starts a turn that holds only their answers.
func (s *session) passOnAnswers() (started bool) {
	var text strings.Builder
	for _, answer := range s.answers {
		text.WriteString(<-answer)
	}
	if s.answers = nil; text.Len() > 0 {
		s.startTurn("Answers to your questions:"+text.String(), nil)
	}
	return text.Len() > 0
}
