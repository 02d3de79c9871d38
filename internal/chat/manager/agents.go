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

func (b backend) Harness() string {
	id, _, _ := b.Config.ActiveHarness()
	return id
}

func (b backend) Settings(ctx context.Context) (chat.Settings, error) {
	shared, err := b.Config.Resolve(ctx, settings.Chat())
	if err != nil {
		return chat.Settings{}, err
	}
	settings := chat.Settings{AnswerWithin: shared.Values.Milliseconds("approvalTimeoutMs"), ProgressEvery: shared.Values.Milliseconds("progressMs")}
	if settings.Workspace, err = b.Config.Workspace(ctx); err == nil {
		settings.Harness, _, err = b.Config.ActiveHarness()
	}
	return settings, err
}

// harness finds a harness and reads its settings.
func (b backend) harness(ctx context.Context, id string) (agent.Harness, settings.Resolved, error) {
	registry, _ := harnesses.Load(b.Home)
	harness, err := registry.Get(id)
	if err != nil {
		return nil, settings.Resolved{}, err
	}
	settings, err := b.Config.Resolve(ctx, harness.Manifest().Section())
	return harness, settings, err
}

// confined is the request of every run that chat starts.
func confined(harness agent.Harness, settings settings.Resolved, folder, prompt string) (agent.Request, error) {
	mode, err := agent.ModeOf(settings.Values)
	return agent.Request{Prompt: prompt, Folder: folder, Mode: mode, Config: settings.Values, Env: settings.Env(harness.Manifest().Section()), Confined: true}, err
}

func (b backend) Run(ctx context.Context, turn chat.Turn, emit func(chat.Event)) chat.Outcome {
	harness, settings, err := b.harness(ctx, turn.Harness)
	var request agent.Request
	if err == nil {
		request, err = confined(harness, settings, turn.Workspace, turn.Prompt)
	}
	if err != nil {
		return chat.Outcome{Failure: err.Error()}
	}
	if turn.Attachment != "" {
		request.Attachments = []agent.Attachment{{Path: turn.Attachment, Mime: turn.Mime}}
	}
	resumes := harness.Manifest().Capabilities.Resume
	if resumes {
		request.Resume = turn.Session
	}
	done := b.session.Run(ctx, harness, request, func(event agent.Event) {
		if line := strings.Join(strings.Fields(event.Progress()), " "); line != "" {
			emit(chat.Event{Line: line, Artifact: event.Path})
		}
	})
	outcome := chat.Outcome{Answer: done.Text, Failure: done.Message, Model: done.Model}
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
	harness, settings, err := b.harness(ctx, b.Harness())
	if err != nil {
		return nil, "", err
	}
	if choice == chat.Model {
		options, err = agent.Models(ctx, harness, settings.Values)
		return append([]string{unsetModel}, options...), cmp.Or(settings.Values.String("model"), unsetModel), err
	}
	names := map[agent.Mode]string{agent.ReadOnly: "plan (read-only)", agent.AskFirst: "ask (before each change)", agent.Write: "write (in the workspace)"}
	for _, mode := range []agent.Mode{agent.ReadOnly, agent.AskFirst, agent.Write} {
		if _, err := harness.Manifest().ModeChanges(mode); err == nil {
			options = append(options, names[mode])
		}
	}
	mode, err := agent.ModeOf(settings.Values)
	return options, names[mode], err
}

func (b backend) Choose(ctx context.Context, choice chat.Choice, value string) error {
	id := b.Harness()
	if choice == chat.Harness {
		if _, pinned, _ := b.Config.ActiveHarness(); pinned {
			return errors.New("it is set by " + settings.HarnessVariable)
		}
		id = value
	}
	harness, settings, err := b.harness(ctx, id)
	if err != nil {
		return err
	}
	changes, err := b.changesFor(ctx, harness.Manifest(), choice, value)
	if err != nil {
		return err
	}
	for key := range changes {
		if variable := settings.Pinned[key]; variable != "" {
			return errors.New("it is set by " + variable)
		}
	}
	maps.Copy(settings.Values, changes)
	summary := fmt.Sprintf("Set the %s of chat runs to %.80s", choice, value)
	return b.Gate.Widen(ctx, gate.Widening{From: b.from, Action: "chat-" + string(choice), Target: harness.Manifest().ID, Summary: summary, Run: func(ctx context.Context) error {
		if err := b.try(ctx, harness, settings); err != nil {
			return err
		}
		if choice == chat.Harness {
			return b.Config.SetActiveHarness(harness.Manifest().ID)
		}
		return b.Config.Save(ctx, harness.Manifest().Section(), changes)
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
func (b backend) try(ctx context.Context, harness agent.Harness, settings settings.Resolved) error {
	folder, err := b.Config.Workspace(ctx)
	if err != nil {
		return err
	}
	request, err := confined(harness, settings, folder, trialPrompt)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, trialLimit)
	defer cancel()
	session := b.Runs.Open(b.session.Caller.Name + ", trying a setting")
	defer session.Close()
	if done := session.Run(ctx, harness, request, func(agent.Event) {}); done.Failed() {
		return errors.New("a test prompt failed: " + mask.Text(done.Message))
	}
	return nil
}
