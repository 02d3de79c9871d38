package history

import "fmt"

// omission counts the messages of which something could not be read.
type omission struct {
	messages int
	// first is the title of the first conversation that has one.
	first string
}

func (o *omission) add(messages int, title string) {
	if o.messages == 0 {
		o.first = title
	}
	o.messages += messages
}

func (im *importer) omissions() (notes []string) {
	tell := func(o omission, what, remedy string) {
		if o.messages > 0 {
			notes = append(notes, fmt.Sprintf("%s: %d, the first in %q. %s, and import again.", what, o.messages, o.first, remedy))
		}
	}
	tell(im.unknownRoles, "Messages left out for an unknown role", `To keep them, make the role "user" or "assistant"`)
	tell(im.unreadTimes, "Messages kept without their time", "To keep it, write it like 2026-03-04 17:30")
	return notes
}
