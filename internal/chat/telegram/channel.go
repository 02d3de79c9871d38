// Package telegram carries the owner's private chat with a bot, over the official Bot API.
package telegram

import (
	"time"

	"bridge/internal/chat"
	"bridge/internal/settings"
)

// Channel has no setting for its owner: only the set-up code links one.
var Channel = chat.Channel{
	ID: "telegram", Name: "Telegram", Open: open, MaxMessage: 4096, EditWindow: 48 * time.Hour,
	Fields: []settings.Field{
		{Key: "token", Title: "Bot token", Description: "From @BotFather.", Secret: true},
		{Key: "apiUrl", Title: "Bot API address", Description: "Change it only for a Bot API server of your own.", Default: "https://api.telegram.org", Address: true},
	},
	KeyField: "token", KeyPrompt: "Bot token from @BotFather",
	Flags:    []chat.Flag{{Name: "address", Key: "apiUrl", Usage: "the `URL` of a Bot API server of your own"}},
	About:    "The official way, with no gateway and no public address. Send /newbot to @BotFather, and paste the token that it gives you.",
	IfSilent: "If your phone stays silent, turn on Telegram's notifications for this chat. A request that you miss is denied.",
}
