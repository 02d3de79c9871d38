package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"bridge/internal/textfile"
)

// sessionLine is a line of a coding agent's history. Lines that are no messages use these names for other things.
type sessionLine struct {
	Type      string `json:"type"`
	Timestamp any    `json:"timestamp"`
	Message   turn   `json:"message"`
	Payload   struct {
		turn
		Type    string `json:"type"`
		Message turn   `json:"message"`
	} `json:"payload"`
}

func (l sessionLine) message() message {
	said := cmp.Or(l.Message.message(), l.Payload.Message.message())
	if l.Type == "response_item" && l.Payload.Type == "message" {
		said = l.Payload.message()
	}
	return said.at(l.Timestamp)
}

func (im *importer) readSession(title string, text io.Reader) error {
	if !im.matches(title) {
		return nil
	}
	return im.transcribe(title, func(out *transcript) error {
		// A session that is still running may end in half a line.
		unfinished, read := 0, 0
		err := eachLine(text, func(number int, raw []byte) error {
			if read = number; len(bytes.TrimSpace(raw)) == 0 {
				return nil
			}
			if unfinished > 0 {
				return fmt.Errorf("line %d before it is not JSON; mend or remove that line", unfinished)
			}
			var line sessionLine
			if _, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(raw, &line)); broken || bytes.TrimSpace(raw)[0] != '{' {
				unfinished = number
			}
			said := line.message()
			// A session's name is a random id, so the index also quotes the first request. Agents put their own set-up in tags and headings.
			if request := strings.TrimSpace(said.text); out.about == "" && said.speaker == "User" && strings.IndexAny(request, "<#") != 0 {
				out.about = label(request)
			}
			out.add(said)
			return nil
		})
		if unfinished == 0 && errors.Is(err, textfile.ErrCut) {
			unfinished, err = read+1, nil
		}
		if unfinished > 0 {
			im.result.Notes = append(im.result.Notes, fmt.Sprintf("The last line of %s (line %d) is unfinished or damaged, and was left out.", title, unfinished))
		}
		return err
	})
}
