package history

import (
	"cmp"
	"slices"
	"strings"
)

// turn is a message in any of the JSON exports, which each use a few of its fields.
type turn struct {
	Role   string `json:"role"`
	Sender string `json:"sender"`
	Author struct {
		Role string `json:"role"`
	} `json:"author"`
	Content    any `json:"content"`
	Text       any `json:"text"`
	CreateTime any `json:"create_time"`
	CreatedAt  any `json:"created_at"`
}

// speakers has no name for the roles that are left out on purpose.
var speakers = map[string]string{
	"user": "User", "human": "User", "assistant": "Assistant", "system": "", "developer": "", "tool": "", "function": "",
}

// message has no text unless the user or the assistant wrote some.
func (t turn) message() message {
	speaker, known := speakers[strings.ToLower(strings.TrimSpace(cmp.Or(t.Role, t.Sender, t.Author.Role)))]
	if known && speaker == "" {
		return message{}
	}
	text := cmp.Or(textOf(t.Content), textOf(t.Text))
	if !known {
		return message{unknownRole: text != ""}
	}
	return message{speaker: speaker, text: text}.at(t.CreateTime, t.CreatedAt)
}

func textOf(content any) string { return strings.Join(appendTexts(nil, content), "\n\n") }

func appendTexts(texts []string, content any) []string {
	switch content := content.(type) {
	case string:
		if content != "" {
			return append(texts, content)
		}
	case []any:
		for _, part := range content {
			texts = appendTexts(texts, part)
		}
	case map[string]any:
		if slices.Contains([]any{"text", "input_text", "output_text"}, content["type"]) || content["content_type"] == "audio_transcription" {
			return appendTexts(texts, content["text"])
		}
		return appendTexts(texts, content["parts"])
	}
	return texts
}
