package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bridge/internal/chat"
	"bridge/internal/chat/channels"
	"bridge/internal/owner"
	"bridge/internal/timing"
)

func (a *app) chat() *cobra.Command {
	return group("chat", "Drive your agents and answer requests from your phone", a.chatSetup(), a.chatStatus(), a.chatOff())
}

func (a *app) chatStatus() *cobra.Command {
	return a.dataCommand("status", "Check each link of each channel", func(cmd *cobra.Command, _ []string) error {
		statuses, err := owner.Chats(cmd.Context(), a.owner)
		if err != nil {
			return err
		}
		return a.showChats(statuses, statuses...)
	})
}

// showChats fails if a link is broken, and names it.
func (a *app) showChats(data any, statuses ...owner.ChatStatus) error {
	var broken []error
	for _, status := range statuses {
		if check := status.Broken(); check != nil {
			broken = append(broken, fmt.Errorf("%s's broken link is %q: %s", status.Name, check.Link, check.Detail))
		}
	}
	err := a.show(data, func(out *page) {
		for _, status := range statuses {
			switch {
			case !status.On:
				out.line(`%s is off. Turn it on with "bridge chat setup %s".`, status.Name, status.Channel)
			case status.SendPrompts:
				out.line("%s is on, and gets every waiting request.", status.Name)
			default:
				out.line("%s is on, and gets the requests of its own runs. Set it up with --send-prompts to get them all.", status.Name)
			}
			for _, check := range status.Checks {
				out.row("", map[bool]string{true: "ok", false: "BROKEN"}[check.OK], check.Link, check.Detail)
			}
		}
	})
	return cmp.Or(append(broken, err)...)
}

func (a *app) chatOff() *cobra.Command {
	return a.dataCommand("off CHANNEL", "Turn a channel off, and forget its key and its owner", func(cmd *cobra.Command, args []string) error {
		return a.perform(cmd, owner.TurnOffChat.With(args[0]), "Turned "+args[0]+" off, and forgot its key.")
	})
}

func (a *app) chatSetup() *cobra.Command {
	short := "Turn " + strings.Join(channels.IDs(), " or ") + " on, link it to you, and check each link"
	command := a.dataCommand("setup CHANNEL", short, nil)
	command.Long = short + ".\nIt asks for the channel's token or key, or reads it from standard input. An empty line keeps the saved one."
	flags := command.Flags()
	sendPrompts := flags.Bool("send-prompts", false, "send every waiting request to this chat")
	var names []string
	for _, channel := range channels.All {
		for _, flag := range channel.Flags {
			if shared := flags.Lookup(flag.Name); shared != nil {
				shared.Usage += "; " + channel.Name + ": " + strings.ReplaceAll(flag.Usage, "`", "")
			} else {
				flags.String(flag.Name, "", channel.Name+": "+flag.Usage)
				names = append(names, flag.Name)
			}
		}
	}
	command.RunE = func(cmd *cobra.Command, args []string) error {
		channel, err := channels.Find(args[0])
		if err != nil {
			return misused(cmd, err)
		}
		setup := owner.ChatSetup{Channel: channel.ID, Settings: map[string]any{}}
		if flags.Changed("send-prompts") {
			setup.Settings[chat.SendPromptsKey] = *sendPrompts
		}
		for _, name := range names {
			at := slices.IndexFunc(channel.Flags, func(flag chat.Flag) bool { return flag.Name == name })
			if flags.Changed(name) && at < 0 {
				return misused(cmd, fmt.Errorf("--%s is not for %s", name, channel.Name))
			} else if flags.Changed(name) {
				setup.Settings[channel.Flags[at].Key] = flags.Lookup(name).Value.String()
			}
		}
		if channel.Warning != "" {
			tell("%s", channel.Warning)
		}
		// Nobody should fetch a token only to learn that Bridge is not running.
		if _, err := owner.GetState(cmd.Context(), a.owner); err != nil {
			return err
		}
		secret, err := readSecret(channel.KeyPrompt + " (Enter keeps the saved one): ")
		if err != nil {
			return err
		}
		if secret != "" {
			setup.Settings[channel.KeyField] = secret
		}
		return a.setUpChat(cmd.Context(), channel, setup)
	}
	return command
}

// readSecret takes a secret from anywhere but the command line, which other programs can read.
func readSecret(question string) (string, error) {
	if canAsk() {
		return ask(question, true)
	}
	line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	return strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")), nil
}

func (a *app) setUpChat(ctx context.Context, channel chat.Channel, setup owner.ChatSetup) error {
	result, err := owner.SetUpChat(ctx, a.owner, setup)
	if err != nil {
		return err
	}
	if result.Code != "" {
		tell("Send the code %s to %s. Waiting up to 10 minutes.", result.Code, result.To)
	}
	status, err := awaitCode(ctx, a.owner, setup.Channel)
	if err != nil {
		return err
	}
	if status.Broken() == nil {
		status.Checks = append(status.Checks, chat.Checked("Test message", "It was sent.", owner.TestChat(ctx, a.owner, setup.Channel)))
	}
	if err := a.showChats(status, status); err != nil {
		return err
	}
	tell("%s", result.Agent)
	noticed := ""
	if canAsk() {
		noticed, _ = ask("Did your phone tell you about the test message? [y/N] ", false)
	}
	if !strings.HasPrefix(strings.ToLower(noticed), "y") {
		tell("%s", channel.IfSilent)
	}
	return nil
}

// awaitCode returns once the code has been sent or has expired, or a link that it must travel over is broken.
func awaitCode(ctx context.Context, api owner.API, channel string) (owner.ChatStatus, error) {
	for {
		statuses, err := owner.Chats(ctx, api)
		if err != nil {
			return owner.ChatStatus{}, err
		}
		status := statuses[slices.IndexFunc(statuses, func(s owner.ChatStatus) bool { return s.Channel == channel })]
		if !status.Linking || !status.LacksOnlyOwner() {
			return status, nil
		}
		if !timing.Sleep(ctx, time.Second) {
			return status, ctx.Err()
		}
	}
}
