// Package config declares the settings of the chat channels.
package config

import "bridge/internal/settings"

// The ids of the sections in Channels.
const (
	WhatsAppID = "whatsapp"
	TelegramID = "telegram"
)

// Channels returns the settings that all chats share, then each channel's. Saving them turns no channel on.
func Channels() []settings.Section {
	return []settings.Section{settings.Chat(), WhatsApp(), Telegram()}
}

// WhatsApp describes the link to an OpenWA gateway.
func WhatsApp() settings.Section {
	return settings.Section{Kind: settings.Channel, ID: WhatsAppID, Name: "WhatsApp", Fields: []settings.Field{
		{Key: "baseUrl", Title: "Gateway address", Description: "Where OpenWA listens.", Default: "http://127.0.0.1:2785", Variable: "OPENWA_BASE_URL", Address: true},
		{Key: "apiKey", Title: "Gateway key", Description: "An OpenWA key with the operator role.", Variable: "OPENWA_API_KEY", Secret: true},
		{Key: "webhookSecret", Title: "Webhook secret", Description: "The gateway signs each delivery with it. Set-up makes one.", Variable: "OPENWA_WEBHOOK_SECRET", Secret: true},
		{Key: "selfIds", Title: "Your own ids", Description: "Separated by commas: your phone id (15551234567@c.us), then your privacy id (…@lid). Whoever writes under them is the owner.", Variable: "OPENWA_SELF_JID"},
		{Key: "sessionId", Title: "Gateway session", Description: "Blank means the session that your messages come from.", Variable: "OPENWA_SESSION_ID"},
		{Key: "host", Title: "Webhook host", Description: "The address that Bridge listens on for the gateway. After a change to this or the port, set WhatsApp up again.", Default: "127.0.0.1", Variable: "WA_HOST"},
		{Key: "port", Title: "Webhook port", Default: 8788, Variable: "WA_PORT", Max: 65535},
		{Key: "webhookUrl", Title: "Webhook, as the gateway sees it", Description: "Needed only if the gateway reaches Bridge by another name, as from a container.", Address: true},
		{Key: "timeoutMs", Title: "Request time limit (ms)", Default: 15_000, Variable: "OPENWA_TIMEOUT_MS"},
		sendPrompts(),
	}}
}

// Telegram describes the link to a bot. Its owner is no setting: only a one-time code links one.
func Telegram() settings.Section {
	return settings.Section{Kind: settings.Channel, ID: TelegramID, Name: "Telegram", Fields: []settings.Field{
		{Key: "token", Title: "Bot token", Description: "From @BotFather.", Secret: true},
		{Key: "apiUrl", Title: "Bot API address", Description: "Change it only for a Bot API server of your own.", Default: "https://api.telegram.org", Address: true},
		sendPrompts(),
	}}
}

func sendPrompts() settings.Field {
	return settings.Field{
		Key: "sendPrompts", Title: "Send prompts to my chat", Default: false,
		Description: "Every waiting request reaches this chat too, with its picture or diff, and can be answered there.",
	}
}
