package manager

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"bridge/internal/agent"
	"bridge/internal/agent/harnesses"
	"bridge/internal/chat"
	"bridge/internal/gate"
	"bridge/internal/mask"
	"bridge/internal/settings"
)

const (
	trialPrompt = "Reply with the single word OK. Use no tools."
	trialLimit  = 30 * time.Second
	unsetModel  = "default"
)

func (b backend) Harness() string { return cmp.Or(b.Agents.DefaultID(b.ctx), "none") }

func (b backend) Settings(ctx context.Context) (chat.Settings, error) {
	shared, err := b.Config.Resolve(ctx, settings.Chat())
	if err != nil {
		return chat.Settings{}, err
	}
	settings := chat.Settings{AnswerWithin: shared.Values.Milliseconds("approvalTimeoutMs"), ProgressEvery: shared.Values.Milliseconds("progressMs")}
	// A chat keeps to the agent that was found ready, since each agent has its own threads.
	if settings.Harness = b.Agents.DefaultID(ctx); settings.Harness == "" {
		settings.Harness = b.findDefault(ctx)
	}
	settings.Workspace, err = b.Config.Workspace(ctx)
	return settings, err
}

// findDefault searches for the default agent afresh.
func (m *Manager) findDefault(ctx context.Context) string {
	_, _ = m.Agents.Resolve(ctx, "")
	return m.Agents.DefaultID(ctx)
}

// resolve finds an agent, with the mode that is saved for chat.
func (m *Manager) resolve(ctx context.Context, id string) (*harnesses.Agent, error) {
	chosen, err := m.Agents.Resolve(ctx, id)
	if err == nil {
		maps.Copy(chosen.Config, chosen.SavedMode)
	}
	return chosen, err
}

// confined is the request of every run that chat starts.
func confined(chosen *harnesses.Agent, folder, prompt string) (agent.Request, error) {
	mode, err := agent.ModeOf(chosen.Config)
	return agent.Request{Prompt: prompt, Folder: folder, Mode: mode, Config: chosen.Config, Confined: true}, err
}

func (b backend) Run(ctx context.Context, turn chat.Turn, emit func(chat.Event)) chat.Outcome {
	chosen, err := b.resolve(ctx, turn.Harness)
	var request agent.Request
	if err == nil {
		request, err = confined(chosen, turn.Workspace, turn.Prompt)
	}
	if err != nil {
		return chat.Outcome{Failure: err.Error()}
	}
	if turn.Attachment != "" {
		request.Attachments = []agent.Attachment{{Path: turn.Attachment, Mime: turn.Mime}}
	}
	resumes := chosen.Manifest().Capabilities.Resume
	if resumes {
		request.Resume = turn.Session
	}
	done := b.Runs.Run(ctx, b.caller, chosen, request, func(event agent.Event) {
		if line := strings.Join(strings.Fields(event.Progress()), " "); line != "" {
			emit(chat.Event{Line: line, Artifact: event.Path})
		}
	})
	outcome := chat.Outcome{Answer: done.Text, Failure: done.Message, Model: done.Model}
	if done.Failed() {
		b.findDefault(ctx)
	}
	if done.ErrorType == agent.Unavailable {
		outcome.Failure += "\nSend /harnesses to see the others."
	}
	outcome.SessionInDoubt = request.Resume != "" && (done.ErrorType == agent.AgentError || done.ErrorType == agent.ProcessError)
	if resumes {
		outcome.Session = cmp.Or(done.SessionID, turn.Session)
	}
	return outcome
}

func (b backend) Options(ctx context.Context, choice chat.Choice) (options []string, current string, err error) {
	if choice == chat.Harness {
		options, current = b.harnessOptions(ctx)
		return options, current, nil
	}
	chosen, err := b.resolve(ctx, b.Agents.DefaultID(ctx))
	if err != nil {
		return nil, "", err
	}
	if choice == chat.Model {
		options, err = agent.Models(ctx, chosen, chosen.Config)
		return append([]string{unsetModel}, options...), cmp.Or(chosen.Config.String("model"), unsetModel), err
	}
	names := map[agent.Mode]string{agent.ReadOnly: "plan (read-only)", agent.AskFirst: "ask (before each change)", agent.Write: "write (in the workspace)"}
	for _, mode := range []agent.Mode{agent.ReadOnly, agent.AskFirst, agent.Write} {
		if _, err := chosen.Manifest().ModeChanges(mode); err == nil {
			options = append(options, names[mode])
		}
	}
	mode, err := agent.ModeOf(chosen.Config)
	return options, names[mode], err
}

func (b backend) Choose(ctx context.Context, choice chat.Choice, value string) error {
	id := b.Agents.DefaultID(ctx)
	if choice == chat.Harness {
		if _, pinned, _ := b.Config.ChosenAgent(); pinned {
			return errors.New("it is set by " + settings.HarnessVariable)
		}
		id = value
	}
	chosen, err := b.resolve(ctx, id)
	if err != nil {
		return err
	}
	changes, err := b.changesFor(ctx, chosen.Manifest(), choice, value)
	if err != nil {
		return err
	}
	for key := range changes {
		if variable := chosen.Manifest().Section().Pinned()[key]; variable != "" {
			return errors.New("it is set by " + variable)
		}
	}
	maps.Copy(chosen.Config, changes)
	summary := fmt.Sprintf("Set the %s to %.80s", choice, value)
	return b.Gate.Widen(ctx, gate.Widening{From: b.from, Action: "chat-" + string(choice), Target: chosen.Manifest().ID, Summary: summary, Run: func(ctx context.Context) error {
		if err := b.try(ctx, chosen); err != nil {
			return err
		}
		if choice == chat.Harness {
			return b.Config.SetActiveHarness(chosen.Manifest().ID)
		}
		return b.Config.Save(ctx, chosen.Manifest().Section(), changes)
	}})
}

// changesFor is the settings that a choice comes down to.
func (b backend) changesFor(ctx context.Context, manifest agent.Manifest, choice chat.Choice, value string) (agent.Config, error) {
	switch {
	case choice == chat.Harness:
		return nil, nil
	case choice == chat.Mode:
		mode, err := agent.ParseMode(value)
		if err != nil {
			return nil, err
		}
		return manifest.ModeChanges(mode)
	case strings.EqualFold(value, unsetModel):
		return agent.Config{"model": ""}, nil
	}
	models, _, err := b.Options(ctx, chat.Model)
	if err == nil && !slices.Contains(models, value) {
		err = fmt.Errorf("%.80q is not in the catalogue; see /models", value)
	}
	return agent.Config{"model": value}, err
}

// try plays a tiny turn, as a caller of its own so that the chat keeps its tab.
func (b backend) try(ctx context.Context, chosen *harnesses.Agent) error {
	folder, err := b.Config.Workspace(ctx)
	if err != nil {
		return err
	}
	request, err := confined(chosen, folder, trialPrompt)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, trialLimit)
	defer cancel()
	caller := b.Runs.Admit(b.caller.Name + ", trying a setting")
	defer b.Gate.Dismiss(caller)
	if done := b.Runs.Run(ctx, caller, chosen, request, func(agent.Event) {}); done.Failed() {
		return errors.New("a test prompt failed: " + mask.Text(done.Message))
	}
	return nil
}
