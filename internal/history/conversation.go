package history

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// mostMessages bounds what is remembered about one conversation while its text is on disk.
const mostMessages = 1_000_000

// conversation is ChatGPT's, with a mapping, or Claude's, with a list.
type conversation struct {
	title, currentNode string
	mapping            map[string]node
	list               []spooled
}

type node struct {
	parent string
	spooled
}

// readConversations reads a JSON array, one message at a time.
func (im *importer) readConversations(text io.Reader) error {
	spool, err := im.newSpool()
	if err != nil {
		return err
	}
	defer spool.file.Close()
	stream, number := newJSONStream(text), 0
	err = stream.items("the start", func() error {
		number++
		c, err := im.readConversation(stream, spool)
		if err != nil {
			return fmt.Errorf("conversation %d: %w", number, err)
		}
		if err := im.keep(c, spool); err != nil {
			return fmt.Errorf("conversation %d (%s): %w", number, label(c.title), err)
		}
		return spool.rewind()
	})
	if err != nil {
		return err
	}
	return stream.end()
}

func (im *importer) readConversation(stream jsonStream, spool *spool) (conversation, error) {
	c := conversation{mapping: map[string]node{}}
	err := stream.members("a conversation", func(key string) error {
		// Masking takes most of the time, and exports give the title first.
		wanted := c.title == "" || im.fits(c.title)
		hold := func(said turn) (spooled, error) {
			if len(c.mapping)+len(c.list) == mostMessages {
				return spooled{}, fmt.Errorf("it has over %d messages; take it out of the export", mostMessages)
			} else if !wanted {
				return spooled{}, nil
			}
			return spool.hold(said.message()), nil
		}
		switch key = strings.ToLower(key); {
		case c.title == "" && (key == "title" || key == "name"):
			return stream.value(&c.title)
		case key == "current_node":
			return stream.value(&c.currentNode)
		case key == "mapping":
			return c.readMapping(stream, hold)
		case key == "chat_messages":
			return c.readList(stream, hold)
		}
		return stream.skip()
	})
	c.title = cmp.Or(c.title, "Untitled")
	return c, err
}

func (c *conversation) readMapping(stream jsonStream, hold func(turn) (spooled, error)) error {
	return stream.members("mapping", func(id string) error {
		var given struct {
			Parent  string `json:"parent"`
			Message turn   `json:"message"`
		}
		if err := stream.value(&given); err != nil {
			return err
		}
		held, err := hold(given.Message)
		c.mapping[id] = node{given.Parent, held}
		return err
	})
}

func (c *conversation) readList(stream jsonStream, hold func(turn) (spooled, error)) error {
	return stream.items("chat_messages", func() error {
		var said turn
		if err := stream.value(&said); err != nil {
			return err
		}
		held, err := hold(said)
		c.list = append(c.list, held)
		return err
	})
}

// inOrder follows a ChatGPT conversation back from its last message, which leaves out the discarded branches.
func (c *conversation) inOrder() ([]spooled, error) {
	if len(c.mapping) == 0 {
		return c.list, nil
	}
	if _, found := c.mapping[c.currentNode]; !found {
		return nil, errors.New(`its "current_node" is missing, so the branch that you kept is unknown; export again, or leave it out with --match`)
	}
	var branch []spooled
	for id := c.currentNode; ; {
		node, found := c.mapping[id]
		if !found {
			break
		}
		// Each node counts once, so a loop ends.
		delete(c.mapping, id)
		id, branch = node.parent, append(branch, node.spooled)
	}
	slices.Reverse(branch)
	return branch, nil
}

func (im *importer) keep(c conversation, spool *spool) error {
	if !im.matches(c.title) {
		return nil
	}
	messages, err := c.inOrder()
	if err != nil {
		return err
	}
	return im.transcribe(c.title, func(out *transcript) error { return spool.copy(out, messages) })
}
