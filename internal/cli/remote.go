package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"bridge/internal/owner"
	"bridge/internal/platform"
	"bridge/internal/remote"
	"bridge/internal/remote/account"
	"bridge/internal/settings"
)

// pairing is the flags of the commands that pair.
type pairing struct {
	remote.PairRequest
	noOpen bool
}

func (p *pairing) addFlags(command *cobra.Command) {
	command.Flags().StringVar(&p.Service, "api-url", account.DefaultURL, "the account service's `URL`")
	command.Flags().StringVar(&p.Name, "name", "", "this computer's `NAME` in the account (default: its host name)")
	command.Flags().BoolVar(&p.FullAccess, "full-access", false, "let the account run commands and change files without asking")
	command.Flags().BoolVar(&p.noOpen, "no-open", false, "only print the link, and open no browser")
}

func (p *pairing) run(ctx context.Context, api owner.API) error {
	err := owner.Pair(ctx, api, p.PairRequest, func(code account.Code) {
		fmt.Printf("Open this link, and confirm that it shows the same code:\n\n")
		_ = new(app).show(nil, func(out *page) {
			out.row("  Link", code.Link)
			out.row("  Code", code.Code)
			out.row()
		})
		if !p.noOpen && hasDesktop() && platform.Open(code.Link, "") != nil {
			tell("No browser would open; copy the link into one.")
		}
		tell("Waiting up to %s. Ctrl-C cancels.", timeLeft(code.Expires))
	})
	if ctx.Err() != nil {
		return errors.New("the pairing was cancelled")
	} else if err != nil {
		return err
	}
	fmt.Println("Paired.", accessWords(p.FullAccess)+".")
	return nil
}

func accessWords(full bool) string {
	if full {
		return "Full access: it runs commands and changes files without asking"
	}
	return "It asks before it acts"
}

func (a *app) pair() *cobra.Command {
	var p pairing
	command := newCommand("pair", "Pair this computer with your account, and install nothing", func(cmd *cobra.Command, _ []string) error {
		if err := p.run(untilSignal(cmd), a.owner); err != nil {
			return err
		}
		tell(`It connects whenever Bridge runs; "bridge status" shows how it stands.`)
		return nil
	})
	p.addFlags(command)
	return command
}

func (a *app) unpair() *cobra.Command {
	return a.dataCommand("unpair", "End remote access, and remove this computer from your account", func(cmd *cobra.Command, _ []string) error {
		return a.perform(cmd, owner.Unpair, "This computer is not paired any more.")
	})
}

func (a *app) awake() *cobra.Command {
	return a.dataCommand("awake on|off", "Choose whether remote access keeps this computer from idle sleep", func(cmd *cobra.Command, args []string) error {
		if args[0] != "on" && args[0] != "off" {
			return misused(cmd, fmt.Errorf("%q is neither on nor off", args[0]))
		}
		if err := settings.NewFile(a.home).Set("keep_awake", args[0] == "on"); err != nil {
			return err
		}
		return a.confirm("Keep-awake is " + args[0] + ".")
	})
}

func (a *app) permissions() *cobra.Command {
	return a.dataCommand("permissions [NAME]", "Have macOS ask for the service's permissions, or open the panel of one", func(cmd *cobra.Command, args []string) error {
		if err := owner.RequestPermission(cmd.Context(), a.owner, cmp.Or(args...)); err != nil {
			return err
		}
		answers, err := owner.Permissions(cmd.Context(), a.owner)
		if err != nil {
			return err
		}
		return a.show(answers, func(out *page) {
			for _, permission := range platform.Permissions {
				out.row(permission.Name, answers[permission.Name])
			}
		})
	})
}

func describeRemote(out *page, status remote.Status) {
	for _, door := range status.Foreground {
		out.row("Foreground", cmp.Or(door.URL, "no address answers yet")+". "+accessWords(door.FullAccess))
	}
	if status.State == remote.Unpaired {
		return
	}
	out.row("Remote", fmt.Sprintf("%s (%s at %s)", status.State, status.Name, status.Service))
	if status.Downloading {
		out.row("  Tunnel", fmt.Sprintf("downloading cloudflared, %d%%", status.Percent))
	}
	if status.State == remote.Connected || status.URL != "" {
		out.row("  Address", cmp.Or(status.URL, "has not answered yet"))
	}
	if status.FullAccess {
		out.row("  Access", accessWords(true))
	}
	if !status.Heartbeat.IsZero() {
		out.row("  Heartbeat", time.Since(status.Heartbeat).Round(time.Second).String()+" ago")
	}
	if status.State.Paired() {
		out.row("  Keep awake", status.KeepAwake)
	}
	for _, permission := range platform.Permissions {
		if answer := status.Permissions[permission.Name]; answer != "" && answer != platform.Unsupported {
			out.row("  "+permission.Title, answer)
		}
	}
	if status.Problem != "" {
		out.row("  Problem", status.Problem)
	}
}
