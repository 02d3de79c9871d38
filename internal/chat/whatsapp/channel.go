// Package whatsapp carries the owner's self-chat through an OpenWA gateway.
package whatsapp

import (
	"time"

	"bridge/internal/chat"
	"bridge/internal/settings"
)

// Channel keeps its edit window under the quarter of an hour that WhatsApp allows.
var Channel = chat.Channel{
	ID: "whatsapp", Name: "WhatsApp", Open: open, Trigger: "@me ", MaxMessage: 4096, EditWindow: 14 * time.Minute,
	Fields: []settings.Field{
		{Key: "baseUrl", Title: "Gateway address", Description: "Where OpenWA listens.", Default: "http://127.0.0.1:2785", Variable: "OPENWA_BASE_URL", Address: true},
		{Key: "apiKey", Title: "Gateway key", Description: "An OpenWA key with the operator role.", Variable: "OPENWA_API_KEY", Secret: true},
		{Key: "webhookSecret", Title: "Webhook secret", Description: "The gateway signs each delivery with it. Set-up makes one.", Variable: "OPENWA_WEBHOOK_SECRET", Secret: true},
		{Key: "selfIds", Title: "Your own ids", Description: "Separated by commas: your phone id (15551234567@c.us), then your privacy id (…@lid). Whoever writes under them is the owner.", Variable: "OPENWA_SELF_JID"},
		{Key: "sessionId", Title: "Gateway session", Description: "Blank means the session that your messages come from.", Variable: "OPENWA_SESSION_ID"},
		{Key: "host", Title: "Webhook host", Description: "The address that Bridge listens on for the gateway. After a change to this or the port, set WhatsApp up again.", Default: "127.0.0.1", Variable: "WA_HOST"},
		{Key: "port", Title: "Webhook port", Default: 8788, Variable: "WA_PORT", Max: 65535},
		{Key: "webhookUrl", Title: "Webhook, as the gateway sees it", Description: "Needed only if the gateway reaches Bridge by another name, as from a container.", Address: true},
		{Key: "timeoutMs", Title: "Request time limit (ms)", Default: 15_000, Variable: "OPENWA_TIMEOUT_MS"},
	},
	KeyField: "apiKey", KeyPrompt: "OpenWA key", AddressField: "baseUrl", RandomField: "webhookSecret", OwnerField: "selfIds", OnIfPinned: "apiKey",
	Flags: []chat.Flag{
		{Name: "address", Key: "baseUrl", Usage: "the `URL` of the OpenWA gateway"},
		{Name: "ids", Key: "selfIds", Usage: "your own `ids`, if you would rather not link with a code"},
		{Name: "port", Key: "port", Usage: "the `port` that Bridge's webhook listens on"},
		{Name: "webhook-url", Key: "webhookUrl", Usage: "the webhook's `URL` as the gateway sees it"},
	},
	About:    "Talk to Bridge in your chat with yourself, through an OpenWA gateway that you run.",
	Warning:  "OpenWA is an unofficial gateway, and WhatsApp may ban an account that uses one. Prefer Telegram, or a number that you can afford to lose.",
	IfSilent: "A message to yourself often does not ring the phone. A request that you miss is denied, so keep that chat open, or use Telegram.",
}
