package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"bridge/internal/gate"
	"bridge/internal/owner"
)

func (a *app) approvals() *cobra.Command {
	var watch bool
	command := a.dataCommand("approvals", "Show the requests that wait for your answer", func(cmd *cobra.Command, _ []string) error {
		if watch {
			return a.watchApprovals(untilSignal(cmd))
		}
		state, err := owner.GetState(cmd.Context(), a.owner)
		if err != nil {
			return err
		}
		return a.show(append([]gate.Prompt{}, state.Approvals...), func(out *page) {
			if len(state.Approvals) == 0 {
				out.row("No request is waiting.")
			}
			for _, prompt := range state.Approvals {
				describePrompt(out, prompt, state.Host)
			}
			for _, denial := range state.Denials {
				lasts := "the rest of its lease"
				if !denial.Expires.IsZero() {
					lasts = "another " + timeLeft(denial.Expires)
				}
				out.line("Denied to %s for %s: %s", denial.CallerName, lasts, denial.Summary)
				out.row("    bridge revoke "+denial.ID, "Let it ask again")
			}
		})
	})
	command.Flags().BoolVar(&watch, "watch", false, "go on to show each new request; with --json, one object a line")
	return command
}

func (a *app) watchApprovals(interrupted context.Context) error {
	ctx, fail := context.WithCancelCause(interrupted)
	defer fail(nil)
	var shown map[string]bool
	err := owner.Watch(ctx, a.owner, func(state owner.State) {
		if shown == nil && !a.json {
			tell("Watching for requests. Ctrl-C ends this.")
		}
		waiting := map[string]bool{}
		for _, prompt := range state.Approvals {
			if waiting[prompt.ID] = true; shown[prompt.ID] {
				continue
			}
			if err := a.show(prompt, func(out *page) { describePrompt(out, prompt, state.Host) }); err != nil {
				fail(err)
			}
		}
		for id := range shown {
			if !waiting[id] && !a.json {
				tell("%s no longer waits.", id)
			}
		}
		shown = waiting
	})
	switch {
	case interrupted.Err() != nil:
		return nil
	case shown == nil || ctx.Err() != nil:
		return err
	}
	return errors.New("the service has stopped; start Bridge and watch again")
}

// describePrompt writes the whole request: what is not shown cannot be approved.
func describePrompt(out *page, prompt gate.Prompt, host owner.Host) {
	out.line("Request %s from %s, denied in %s unless you answer", prompt.ID, prompt.CallerName, timeLeft(prompt.Expires))
	out.line("  %s", prompt.Summary)
	if prompt.Warning != "" {
		out.line("  Warning: %s", prompt.Warning)
	}
	for _, detail := range prompt.Details {
		label := "    " + detail.Label
		if detail.FromCaller {
			label += " (the caller's own words)"
		}
		if !detail.Block {
			out.row(label+":", detail.Value)
			continue
		}
		out.row(label + ":")
		for line := range strings.SplitSeq(detail.Value, "\n") {
			out.row("      | " + line)
		}
	}
	for i, field := range prompt.Fields {
		describeField(out, i+1, field)
	}
	switch {
	case host == owner.Tray:
		out.row("  Allow it in Bridge's dialog, or:")
	case len(prompt.Fields) > 0:
		out.row("  Answer with one of:")
		out.row("    bridge approve "+prompt.ID+answerFlags(prompt.Fields), "Answer")
	default:
		out.row("  Answer with one of:")
		out.row("    bridge approve "+prompt.ID, "Allow once")
		for _, offer := range prompt.Offers {
			out.row("    bridge approve "+prompt.ID+" --offer "+offer.ID, offer.Label)
		}
	}
	out.row("    bridge deny "+prompt.ID, "Deny")
	if prompt.Site != "" {
		out.row("    bridge block "+prompt.Site, "Deny, and block the site")
	}
	out.row()
}

func (a *app) approve() *cobra.Command {
	var (
		offer   string
		answers []string
	)
	command := a.dataCommand("approve ID", "Allow a waiting request, or answer a question", func(cmd *cobra.Command, args []string) error {
		if len(answers) == 0 {
			return a.perform(cmd, owner.Approve.With(owner.Approval{ID: args[0], Offer: offer}), "Allowed "+args[0]+".")
		}
		values, err := a.parseAnswers(cmd.Context(), args[0], answers)
		if err != nil {
			return err
		}
		return a.perform(cmd, owner.Approve.With(owner.Approval{ID: args[0], Values: values}), "Answered "+args[0]+".")
	})
	command.Flags().StringVar(&offer, "offer", "", "also take the request's offer `NAME`, to allow later ones like it")
	command.Flags().StringArrayVar(&answers, "answer", nil, "answer one of its questions, as `number=value` (repeatable)")
	command.MarkFlagsMutuallyExclusive("offer", "answer")
	return command
}

func (a *app) deny() *cobra.Command {
	var once bool
	command := a.dataCommand("deny ID [REASON]...", "Deny a waiting request, and tell the agent why", func(cmd *cobra.Command, args []string) error {
		denial := owner.Denial{ID: args[0], Reason: strings.Join(args[1:], " "), Once: once}
		return a.perform(cmd, owner.Deny.With(denial), "Denied "+args[0]+".")
	})
	command.Flags().BoolVar(&once, "once", false, "let the agent ask the same again at once")
	return command
}
