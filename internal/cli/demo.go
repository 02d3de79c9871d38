package cli

import (
	"os"

	"github.com/spf13/cobra"

	"bridge/internal/demo"
)

func demoCommand() *cobra.Command {
	return newCommand("demo", "Watch a scripted agent fill a form, in a scratch browser", func(cmd *cobra.Command, _ []string) error {
		return demo.Run(untilSignal(cmd), os.Stdin, os.Stdout)
	})
}
