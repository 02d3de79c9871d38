package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bridge/internal/chat"
	"bridge/internal/config"
	"bridge/internal/owner"
	"bridge/internal/timing"
)

func (a *app) chat() *cobra.Command {
	return group("chat", "Drive your agents and answer requests from Telegram or WhatsApp", a.chatSetup(), a.chatStatus(), a.chatOff())
}

func (a *app) chatStatus() *cobra.Command {
	return a.printsData(&cobra.Command{
		Use: "status", Short: "Check each link of each channel", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			statuses, err := fetch(a, cmd, owner.API.Chats)
			if err != nil {
				return err
			}
			return a.showChats(statuses, statuses...)
		},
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
	return a.printsData(&cobra.Command{
		Use: "off CHANNEL", Short: "Turn a channel off, and forget its key and its owner", Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.order(cmd, "Turned "+args[0]+" off, and forgot its key.", func(api owner.API, ctx context.Context) error { return api.TurnOffChat(ctx, args[0]) })
		},
	})
}

func (a *app) chatSetup() *cobra.Command {
	var address, ids, webhook string
	var port int
	var sendPrompts bool
	command := a.printsData(&cobra.Command{
		Use: "setup CHANNEL", Short: "Turn telegram or whatsapp on, link it to you, and check each link", Args: takes(1, 1),
		Long: "Turn telegram or whatsapp on, link it to you, and check each link.\n" +
			"It asks for the bot's token or the gateway's key, or reads it from standard input. An empty line keeps the saved one.",
	})
	flags := command.Flags()
	flags.BoolVar(&sendPrompts, "send-prompts", false, "send every waiting request to this chat")
	flags.StringVar(&address, "address", "", "the `URL` of the OpenWA gateway, or of a Bot API server of your own")
	flags.StringVar(&ids, "ids", "", "WhatsApp: your own `ids`, if you would rather not link with a code")
	flags.IntVar(&port, "port", 0, "WhatsApp: the port that Bridge's webhook listens on")
	flags.StringVar(&webhook, "webhook-url", "", "WhatsApp: the webhook's `URL` as the gateway sees it")
	command.RunE = func(cmd *cobra.Command, args []string) error {
		setup := owner.ChatSetup{Channel: strings.ToLower(args[0]), Settings: map[string]any{}}
		secretKey, addressKey, question := "token", "apiUrl", "Bot token from @BotFather"
		switch {
		case setup.Channel == config.WhatsAppID:
			secretKey, addressKey, question = "apiKey", "baseUrl", "OpenWA key"
			tell("%s", owner.WhatsAppRisk)
		case setup.Channel != config.TelegramID:
			return misused(cmd, fmt.Errorf("there is no channel %q", args[0]))
		case slices.ContainsFunc([]string{"ids", "port", "webhook-url"}, flags.Changed):
			return misused(cmd, errors.New("--ids, --port and --webhook-url are for WhatsApp"))
		}
		for flag, key := range map[string]string{"send-prompts": "sendPrompts", "address": addressKey, "ids": "selfIds", "port": "port", "webhook-url": "webhookUrl"} {
			if flags.Changed(flag) {
				setup.Settings[key] = flags.Lookup(flag).Value.String()
			}
		}
		// Nobody should fetch a token only to learn that Bridge is not running.
		if _, err := fetch(a, cmd, owner.API.State); err != nil {
			return err
		}
		secret, err := readSecret(question + " (Enter keeps the saved one): ")
		if err != nil {
			return err
		}
		if secret != "" {
			setup.Settings[secretKey] = secret
		}
		return a.asOwner(cmd.Context(), func(api owner.API) error { return a.setUpChat(cmd.Context(), api, setup) })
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

func (a *app) setUpChat(ctx context.Context, api owner.API, setup owner.ChatSetup) error {
	link, err := api.SetUpChat(ctx, setup)
	if err != nil {
		return err
	}
	if link.Code != "" {
		tell("Send the code %s to %s. Waiting up to 10 minutes.", link.Code, link.To)
	}
	status, err := awaitLink(ctx, api, setup.Channel)
	if err != nil {
		return err
	}
	if status.Broken() == nil {
		status.Checks = append(status.Checks, chat.Checked("Test message", "It was sent.", api.TestChat(ctx, setup.Channel)))
	}
	if err := a.showChats(status, status); err != nil {
		return err
	}
	tell("%s", link.Agent)
	noticed := ""
	if canAsk() {
		noticed, _ = ask("Did your phone tell you about the test message? [y/N] ", false)
	}
	if !strings.HasPrefix(strings.ToLower(noticed), "y") {
		tell("%s", owner.IfSilent(setup.Channel))
	}
	return nil
}

// awaitLink returns once the code has been sent or has expired, or a link that it must travel over is broken.
func awaitLink(ctx context.Context, api owner.API, channel string) (owner.ChatStatus, error) {
	for {
		statuses, err := api.Chats(ctx)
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
