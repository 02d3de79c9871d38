package cli

import (
	"os"

	"github.com/spf13/cobra"

	"bridge/internal/owner"
	"bridge/internal/platform"
)

func (a *app) dashboard() *cobra.Command {
	var printOnly bool
	command := a.dataCommand("dashboard", "Open the settings of agents and chat in your browser", func(cmd *cobra.Command, _ []string) error {
		link, err := owner.OpenDashboard(cmd.Context(), a.owner)
		if err != nil {
			return err
		}
		if !printOnly && !a.json && isTerminal(os.Stdout) && hasDesktop() && platform.Open(link.URL, "") == nil {
			tell("Opening the dashboard in your browser. If nothing appears, open this link before %s:", link.Expires.Local().Format("15:04"))
		} else if !a.json {
			tell("This link signs you in once, before %s:", link.Expires.Local().Format("15:04"))
		}
		return a.show(link, func(out *page) { out.row(link.URL) })
	})
	command.Flags().BoolVar(&printOnly, "no-open", false, "only print the sign-in link")
	return command
}
