package config

import "bridge/internal/agent"

// The ids of the manifests in Channels.
const (
	ChatID     = "chat"
	WhatsAppID = "whatsapp"
	TelegramID = "telegram"
)

// channelKind sets a channel's manifest apart from a harness's, whatever their ids.
const channelKind = "channel"

// Channels returns the settings that all chats share, then each channel's. Saving them turns no channel on.
func Channels() []agent.Manifest { return []agent.Manifest{Chat(), WhatsApp(), Telegram()} }

// Chat describes the settings that all channels share.
func Chat() agent.Manifest {
	return channel(ChatID, "Chat",
		field{Setting: agent.Setting{Key: "workspace", Title: "Workspace", Description: `The folder that chat runs work in. Blank means "workspace" in Bridge's state folder.`}, variable: "AGENT_BRIDGE_WORKSPACE"},
		field{Setting: agent.Setting{Key: "approvalTimeoutMs", Title: "Time to answer (ms)", Description: "How long a chat run's question waits. Silence means no.", Default: 120_000}, variable: "AGENT_BRIDGE_APPROVAL_TIMEOUT_MS"},
		field{Setting: agent.Setting{Key: "progressMs", Title: "Time between progress edits (ms)", Description: "How often the message that shows a run's steps may change.", Default: 1200}, variable: "AGENT_BRIDGE_PROGRESS_MS"},
	)
}

// WhatsApp describes the link to an OpenWA gateway.
func WhatsApp() agent.Manifest {
	return channel(WhatsAppID, "WhatsApp",
		field{Setting: agent.Setting{Key: "baseUrl", Title: "Gateway address", Description: "Where OpenWA listens.", Default: "http://127.0.0.1:2785"}, variable: "OPENWA_BASE_URL", address: true},
		field{Setting: agent.Setting{Key: "apiKey", Title: "Gateway key", Description: "An OpenWA key with the operator role."}, variable: "OPENWA_API_KEY", secret: true},
		field{Setting: agent.Setting{Key: "webhookSecret", Title: "Webhook secret", Description: "The gateway signs each delivery with it. Set-up makes one."}, variable: "OPENWA_WEBHOOK_SECRET", secret: true},
		field{Setting: agent.Setting{Key: "selfIds", Title: "Your own ids", Description: "Separated by commas: your phone id (15551234567@c.us), then your privacy id (…@lid). Whoever writes under them is the owner."}, variable: "OPENWA_SELF_JID"},
		field{Setting: agent.Setting{Key: "sessionId", Title: "Gateway session", Description: "Blank means the session that your messages come from."}, variable: "OPENWA_SESSION_ID"},
		field{Setting: agent.Setting{Key: "host", Title: "Webhook host", Description: "The address that Bridge listens on for the gateway. After a change to this or the port, set WhatsApp up again.", Default: "127.0.0.1"}, variable: "WA_HOST"},
		field{Setting: agent.Setting{Key: "port", Title: "Webhook port", Default: 8788}, variable: "WA_PORT", most: new(65535.0)},
		field{Setting: agent.Setting{Key: "webhookUrl", Title: "Webhook, as the gateway sees it", Description: "Needed only if the gateway reaches Bridge by another name, as from a container."}, address: true},
		field{Setting: agent.Setting{Key: "timeoutMs", Title: "Request time limit (ms)", Default: 15_000}, variable: "OPENWA_TIMEOUT_MS"},
		sendPrompts(),
	)
}

// Telegram describes the link to a bot. Its owner is no setting: only a one-time code links one.
func Telegram() agent.Manifest {
	return channel(TelegramID, "Telegram",
		field{Setting: agent.Setting{Key: "token", Title: "Bot token", Description: "From @BotFather."}, secret: true},
		field{Setting: agent.Setting{Key: "apiUrl", Title: "Bot API address", Description: "Change it only for a Bot API server of your own.", Default: "https://api.telegram.org"}, address: true},
		sendPrompts(),
	)
}

func sendPrompts() field {
	return field{Setting: agent.Setting{
		Key: "sendPrompts", Title: "Send prompts to my chat", Default: false,
		Description: "Every waiting request reaches this chat too, with its picture or diff, and can be answered there.",
	}}
}

type field struct {
	agent.Setting
	// variable pins the setting, besides the one that every setting has.
	variable        string
	secret, address bool
	// most, if set, is the largest number that it takes.
	most *float64
}

func channel(id, name string, fields ...field) agent.Manifest {
	settings := make([]agent.Setting, len(fields))
	for i, field := range fields {
		settings[i] = field.Setting
	}
	manifest := agent.Builtin(id, name, agent.Capabilities{}, settings...)
	manifest.Kind, manifest.Entry, manifest.Metadata = channelKind, "", map[string]string{}
	for _, field := range fields {
		if field.variable != "" {
			manifest.Metadata[field.Key] = field.variable
		}
		property := manifest.Config.Properties[field.Key]
		property.Maximum = field.most
		if field.secret {
			property.Format = agent.SecretFormat
		}
		if field.address {
			property.Pattern = agent.AddressPattern
		}
	}
	return manifest
}
