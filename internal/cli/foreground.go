package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/remote"
	"bridge/internal/remote/tunnel"
)

func (a *app) foreground() *cobra.Command {
	var request remote.ForegroundRequest
	var port uint16
	command := &cobra.Command{
		Use: "foreground", Short: "Open the remote door without pairing, for as long as this runs", Args: takes(0, 0),
		Long: "Open the remote door without pairing, for as long as this runs.\n\n" +
			"It prints the line \"BRIDGE <url> <token>\", and another whenever the address changes.\n" +
			"Whoever has the token can ask to use this computer: keep it out of chats.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("port") {
				request.Port = new(int(port))
			}
			ctx, stop := signal.NotifyContext(untilSignal(cmd), syscall.SIGHUP)
			defer stop()
			if err := a.runForeground(ctx, request); ctx.Err() == nil {
				return err
			}
			return nil
		},
	}
	command.Flags().BoolVar(&request.NoTunnel, "no-tunnel", false, "listen on 127.0.0.1 only, with no public address")
	command.Flags().Uint16Var(&port, "port", 0, "listen on port `N` (default 8078, or any free one)")
	command.Flags().BoolVar(&request.FullAccess, "full-access", false, "let the caller run commands and change files without asking")
	return command
}

func (a *app) runForeground(ctx context.Context, request remote.ForegroundRequest) error {
	if err := hideKey(); err != nil {
		return err
	}
	a.owner.Start = func() (owner.Service, error) { return a.hostService() }
	return a.owner.WithService(func(api owner.API) error {
		state, err := owner.GetState(ctx, api)
		if err != nil {
			return err
		}
		report := &doorReport{advice: howToAnswer(state.Host)}
		if request.FullAccess {
			report.advice = "Full access is on: whoever has the token runs commands and changes files without asking."
		}
		if err := owner.Foreground(ctx, api, request, report.show); err != nil {
			return err
		}
		return errors.New("Bridge's service has stopped, and the door with it; run this again")
	})
}

func howToAnswer(host owner.Host) string {
	if host == owner.Tray {
		return "Requests appear in Bridge's dialog."
	}
	return `Requests wait for you: "bridge approvals --watch" shows them, and "bridge approve ID" with the owner key allows one.`
}

// doorReport tells a terminal about a foreground door. Only the BRIDGE line goes to stdout.
type doorReport struct {
	tunnelReport
	advice, printed string
}

func (r *doorReport) show(opening remote.Opening) {
	r.tunnelReport.show(opening.Status)
	switch {
	case opening.URL == "":
		r.printed = ""
		if opening.Paused {
			r.say(gate.ErrPaused.Error() + ".")
		} else if opening.Status == (tunnel.Status{}) {
			r.say("Opening the tunnel…")
		}
	case opening.URL == r.printed:
	case opening.Answers || opening.Problem != "":
		// An address that this computer cannot reach may still work from elsewhere.
		r.printed = opening.URL
		fmt.Println("BRIDGE", opening.URL, opening.Token)
		r.say(r.advice + " Ctrl-C closes the door.")
	default:
		r.say("Waiting for the address to answer…")
	}
}

// tunnelReport shows a tunnel's download and its problems, each once.
type tunnelReport struct {
	said string
	bar  bool
}

func (r *tunnelReport) show(status tunnel.Status) {
	const full, empty = "####################", "...................."
	if r.bar && !status.Downloading {
		r.bar = false
		fmt.Fprintln(os.Stderr)
	}
	switch done := min(status.Percent/5, len(full)); {
	case status.Downloading && isTerminal(os.Stderr):
		r.bar = true
		fmt.Fprintf(os.Stderr, "\rDownloading cloudflared, once [%s%s] %3d%%", full[:done], empty[done:], status.Percent)
	case status.Downloading:
		r.say(fmt.Sprintf("Downloading cloudflared, once: %d%%", status.Percent/25*25))
	case status.Problem != "":
		r.say("Problem: " + status.Problem)
	}
}

func (r *tunnelReport) say(line string) {
	if line != r.said {
		r.said = line
		tell("%s", line)
	}
}
