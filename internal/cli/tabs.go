package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"bridge/internal/browser/lease"
	"bridge/internal/clip"
	"bridge/internal/owner"
)

func (a *app) tabs() *cobra.Command {
	return a.dataCommand("tabs", "List the tabs that can be attached", func(cmd *cobra.Command, _ []string) error {
		tabs, err := owner.Tabs(cmd.Context(), a.owner)
		if err != nil {
			return err
		}
		return showTable(a, tabs, "No HTTP or HTTPS tab is open.", []any{"ID", "TITLE", "URL"}, func(tab lease.Candidate) []any {
			return []any{tab.ID, clip.Ellipsis(tab.Title, titleWidth), tab.URL}
		})
	})
}

// titleWidth keeps one long title from pushing every address off the screen.
const titleWidth = 47

func (a *app) attach() *cobra.Command {
	var request lease.Attachment
	var chosen [lease.Edit + 1]bool
	command := a.dataCommand("attach TAB", "Lend a tab to an agent, read-only unless you say otherwise", func(cmd *cobra.Command, args []string) error {
		request.Tab = args[0]
		for _, level := range lease.Levels {
			if chosen[level] {
				request.Level = level
			}
		}
		info, err := owner.Attach(cmd.Context(), a.owner, request)
		if err != nil {
			return err
		}
		return a.show(info, func(out *page) { describeLease(out, info) })
	})
	flags := command.Flags()
	flags.BoolVar(&chosen[lease.AskEachStep], "interact", false, "Ask each step: it types and scrolls, and each click, key and address asks")
	flags.BoolVar(&chosen[lease.Browse], "routine-clicks", false, "Browse: it clicks and navigates, and each change to your data asks")
	flags.BoolVar(&chosen[lease.Edit], "edits", false, "Edit: it also makes ordinary changes, and sensitive actions ask")
	flags.BoolVar(&request.Logs, "logs", false, "let it read the tab's redacted console and network log")
	flags.StringArrayVar(&request.Origins, "origin", nil, "also grant the origin of `URL`; may be repeated")
	flags.StringVar(&request.To, "to", "", "the `CALLER`, by id or name (default: the only one connected, or the next to ask)")
	return command
}

func describeLease(out *page, info lease.Info) {
	var rights []string
	for i, level := range info.Levels {
		rights = append(rights, level.String()+" on "+info.Origins[i])
	}
	if info.Logs {
		rights = append(rights, "with logs")
	}
	out.row("Lease", fmt.Sprintf(`%s on tab %s (%s), "%s": %s, %s left`, info.ID, info.Tab, info.Route, clip.Ellipsis(info.Title, titleWidth), info.State, timeLeft(info.Expires)))
	out.row("", fmt.Sprintf("for %s: %s", cmp.Or(info.CallerName, "the next caller to ask"), strings.Join(rights, ", ")))
	if info.Note != "" {
		out.row("", info.Note)
	}
	if info.Passage != "" {
		out.row("", "The page says: "+info.Passage)
	}
	if info.Continue != "" {
		out.row("", fmt.Sprintf(`%s: "bridge browser continue %s"`, info.Continue, info.ID))
	}
}

func (a *app) detach() *cobra.Command {
	return a.leaseCommand("detach", lease.Detach, "End a lease, or every lease", "Detached.")
}

func (a *app) leaseSteps() []*cobra.Command {
	const handBack = ` Hand it back with "bridge browser continue".`
	return []*cobra.Command{
		a.leaseCommand("takeover", lease.TakeOver, "Take a tab over; its agent sees nothing meanwhile", "The tab is yours."+handBack),
		a.leaseCommand("open", lease.OpenTab, "Take a tab over and bring it to the front", "The tab is yours, and in front."+handBack),
		a.leaseCommand("continue", lease.Continue, "Let the agent go on after a takeover, a warning or a change of origin", "The agent may go on."),
		a.leaseCommand("extend", lease.Extend, "Give a lease more time", `Extended. "bridge status" shows the time left.`),
	}
}

func (a *app) leaseCommand(name string, step lease.Command, short, done string) *cobra.Command {
	command := a.dataCommand(name+" [LEASE]", short, func(cmd *cobra.Command, args []string) error {
		return a.perform(cmd, owner.Steer.With(owner.Steering{ID: cmp.Or(args...), Command: step}), done)
	})
	command.Long = short + ".\n\nLEASE is the id of a lease or of its tab, as \"bridge status\" shows them."
	return command
}
