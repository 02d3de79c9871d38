package cli

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/remote"
	"bridge/internal/setup/autostart"
	"bridge/internal/setup/doctor"
)

type statusReport struct {
	Running bool `json:"running"`
	*owner.State
	// These are known without a service too.
	Home      string          `json:"home"`
	Paused    bool            `json:"paused"`
	Remote    remote.Status   `json:"remote"`
	Autostart bool            `json:"startsAtSignIn"`
	Secrets   string          `json:"secrets,omitempty"`
	Problem   *doctor.Finding `json:"problem,omitempty"`
}

func (a *app) status() *cobra.Command {
	return a.dataCommand("status", "Show what Bridge is doing; fails unless the service answers", a.showStatus)
}

func (a *app) showStatus(cmd *cobra.Command, _ []string) error {
	state, findings, unreachable := doctor.Diagnose(cmd.Context(), a.owner, a.home, false)
	report := statusReport{
		Running: state != nil, State: state, Home: string(a.home), Problem: doctor.FirstBroken(findings),
		Autostart: autostart.Enabled(a.home), Secrets: a.home.Secrets().Describe(),
	}
	if state != nil {
		report.Paused, report.Remote = state.Paused, state.Remote
	} else {
		report.Paused, report.Remote = gate.PausedAt(a.home), remote.SavedStatus(a.home)
	}
	return cmp.Or(a.show(report, report.describe), unreachable)
}

// bareCommand answers a bare "bridge". It never installs, since that starts Bridge at sign-in and goes online.
func (a *app) bareCommand(cmd *cobra.Command, _ []string) error {
	if autostart.Enabled(a.home) {
		return a.showStatus(cmd, nil)
	}
	defer tell(`To begin, start "bridge-tray": its window walks you through set-up. ` +
		`"bridge demo" shows an agent at work first, and "bridge install" has Bridge start at sign-in.`)
	return cmd.Help()
}

func (r statusReport) describe(out *page) {
	paused := ""
	if r.Paused {
		paused = ", paused"
	}
	if r.Running {
		out.row("Bridge", fmt.Sprintf("running%s (%s %s, process %d, up %s)", paused, r.Host, r.Version, r.PID, time.Since(r.Started).Round(time.Second)))
	} else {
		out.row("Bridge", "not answering"+paused)
	}
	out.row("Folder", r.Home)
	if r.Autostart {
		out.row("Installed", "starts at sign-in")
	}
	if r.Secrets != "" {
		out.row("Secrets", r.Secrets)
	}
	describeRemote(out, r.Remote)
	if r.Running {
		describeActivity(out, r.State)
	}
	if r.Problem != nil {
		out.row("Problem", r.Problem.Link+": "+r.Problem.Detail)
		out.row("Fix", r.Problem.Fix)
	}
}

func describeActivity(out *page, state *owner.State) {
	for _, browser := range state.Browsers {
		out.row("Browser", browser.Name)
	}
	for _, caller := range state.Callers {
		out.row("Caller", caller.ID+" "+caller.Name)
	}
	for _, info := range state.Leases {
		describeLease(out, info)
	}
	for _, prompt := range state.Approvals {
		out.row("Waiting", prompt.ID+" "+prompt.CallerName+": "+prompt.Summary)
	}
	if note := state.JobsNote(); note != "" {
		out.row("Jobs", note)
	}
	for _, grant := range state.Grants {
		if grant.FullControl() {
			out.row("Full control", grant.ID+" "+grant.HolderName+": "+grant.Label)
		}
	}
	if len(state.Grants) > 0 {
		out.row("Grants", fmt.Sprintf(`%d; "bridge grants" lists them`, len(state.Grants)))
	}
}

func (a *app) doctor() *cobra.Command {
	return a.dataCommand("doctor", "Check each link, and name the first broken one and its fix", func(cmd *cobra.Command, _ []string) error {
		_, findings, _ := doctor.Diagnose(cmd.Context(), a.owner, a.home, true)
		err := a.show(findings, func(out *page) {
			for _, finding := range findings {
				mark := "ok"
				if !finding.OK {
					mark = "FIX"
				}
				out.row(mark, finding.Link, finding.Detail)
			}
		})
		first := doctor.FirstBroken(findings)
		if err != nil || first == nil {
			return err
		}
		return fmt.Errorf("%s: %s; %s", first.Link, first.Detail, first.Fix)
	})
}
