package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize/english"

	"github.com/spf13/cobra"

	"bridge/internal/history"
	"bridge/internal/owner"
)

func (a *app) privateContext() *cobra.Command {
	var (
		options       history.Options
		output, order string
	)
	command := a.dataCommand("import [EXPORT]", "Import a ChatGPT, Claude, Claude Code, Codex or WhatsApp export, with secrets masked", func(cmd *cobra.Command, args []string) (err error) {
		if (len(args) == 1) == (options.Source != "") {
			return misused(cmd, errors.New("name one export: a zip, a folder or a file"))
		} else if len(args) == 1 {
			options.Source = args[0]
		}
		if options.Order, err = history.ParseDateOrder(order); err != nil {
			return misused(cmd, err)
		}
		return a.importHistory(cmd, options, output)
	})
	flags := command.Flags()
	flags.StringVar(&options.Source, "source", "", "the `export`, if it is not given as the argument")
	flags.StringVar(&output, "output", "", "write to this `folder`, and not to \"context\" in the chat workspace")
	flags.StringVar(&options.Match, "match", "", "import only conversations whose title holds this `text`, in any case")
	flags.StringVar(&order, "date-order", "", "the `order` of a WhatsApp export's dates, if it does not show: dmy, mdy or ymd")
	return group("context", "Give chat runs your earlier conversations to refer to", command)
}

func (a *app) importHistory(cmd *cobra.Command, options history.Options, output string) error {
	folder, err := a.openContext(cmd, output)
	if err != nil {
		return err
	}
	defer folder.Close()
	options.Progress = tellProgress()
	result, err := history.Import(untilSignal(cmd), folder, options)
	if err != nil {
		return err
	}
	path, _ := filepath.Abs(folder.Name())
	return a.show(struct {
		history.Result
		Folder string `json:"folder"`
	}{result, path}, func(out *page) {
		out.line("Imported %s (%s) into %s, and masked %s.", english.Plural(result.Conversations, "conversation", ""), english.Plural(result.Messages, "message", ""), path, english.Plural(result.Masked, "secret", ""))
		for _, note := range result.Notes {
			out.row(note)
		}
		out.row("Masking misses a secret that looks like any other word. Review the files before you chat, and keep them out of Git.")
		if output != "" {
			out.line("Chat runs read only the folder %q of their workspace.", history.Folder)
		}
	})
}

// tellProgress says nothing of an export that takes only a moment.
func tellProgress() func(done, total int64) {
	const step = 25_000_000
	var told int64
	return func(done, total int64) {
		if done/step > told {
			told = done / step
			tell("Importing: %d%%", done*100/max(total, done))
		}
	}
}

func (a *app) openContext(cmd *cobra.Command, output string) (*os.Root, error) {
	if output != "" {
		if err := os.MkdirAll(output, 0o700); err != nil {
			return nil, fmt.Errorf("%w; give --output a folder that you can write to", err)
		}
		return os.OpenRoot(output)
	}
	workspace, err := owner.Workspace(cmd.Context(), a.owner)
	if err != nil {
		return nil, err
	}
	return history.OpenFolder(workspace)
}
