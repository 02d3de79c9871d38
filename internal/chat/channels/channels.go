// Package channels lists the chat channels. A new one is a package beside this, and a line here.
package channels

import (
	"fmt"
	"strings"

	"bridge/internal/chat"
	"bridge/internal/chat/telegram"
	"bridge/internal/chat/whatsapp"
	"bridge/internal/settings"
)

// All is in the order in which the owner sees them.
var All = []chat.Channel{
	telegram.Channel,
	whatsapp.Channel,
}

// IDs lists the channels' words on the command line.
func IDs() (ids []string) {
	for _, channel := range All {
		ids = append(ids, channel.ID)
	}
	return ids
}

// Find takes an ID in any letter case.
func Find(id string) (chat.Channel, error) {
	for _, channel := range All {
		if strings.EqualFold(channel.ID, id) {
			return channel, nil
		}
	}
	return chat.Channel{}, fmt.Errorf("there is no channel %.40q; choose %s", id, strings.Join(IDs(), " or "))
}

// Sections returns the settings that all channels share, then each channel's.
func Sections() []settings.Section {
	sections := []settings.Section{settings.Chat()}
	for _, channel := range All {
		sections = append(sections, channel.Section())
	}
	return sections
}
